// Actions of one video that overlap. Takes --param video=NAME.
MATCH (a:Action)<-[:HAS_ACTION]-(:Video {title: $video})-[:HAS_ACTION]->(b:Action)
WHERE a.position < b.position AND a.t_start < b.t_end AND b.t_start < a.t_end
RETURN a.label AS one, b.label AS other, b.t_start AS t
ORDER BY t, one, other
