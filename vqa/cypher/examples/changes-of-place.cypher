// The moments at which a video moves to another place.
MATCH (v:Video)-[:HAS_SCENE]->(a:Scene)-[:NEXT]->(b:Scene) WHERE a.label <> b.label
RETURN v.title AS video, b.t AS t, a.label AS leaves, b.label AS enters
ORDER BY video, t LIMIT 100
