// What is held, and from when.
MATCH (v:Video)-[:HAS_SCENE]->(:Scene)-[:HAS_RELATION]->(r:Relation {predicate: 'holding'})-[:TARGET]->(o:Object)
RETURN v.title AS video, o.label AS thing, min(r.t) AS t
ORDER BY video, t, thing LIMIT 100
