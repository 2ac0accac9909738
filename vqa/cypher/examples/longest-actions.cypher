// The ten longest actions in the library.
MATCH (v:Video)-[:HAS_ACTION]->(a:Action)
RETURN v.title AS video, a.label AS action, a.t_start AS t, a.t_end - a.t_start AS seconds
ORDER BY seconds DESC, video, t, action LIMIT 10
