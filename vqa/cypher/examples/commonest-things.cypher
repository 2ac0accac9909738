// The things that appear in the most videos.
MATCH (v:Video)-[:HAS_ENTITY]->(e:Entity)
RETURN e.label AS thing, count(DISTINCT v.id) AS videos
ORDER BY videos DESC, thing LIMIT 20
