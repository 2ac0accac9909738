MATCH (:Video {id: $id})-[:HAS_ENTITY]->(n:Entity) WHERE n.vqa_key IS NOT NULL
RETURN n.position, n.embedding;
MATCH (:Video {id: $id})-[:HAS_SCENE]->(n:Scene) WHERE n.vqa_key IS NOT NULL
RETURN n.t, n.embedding;
MATCH (:Video {id: $id})-[:HAS_SCENE]->(:Scene)-[:HAS_OBJECT]->(n:Object)
WHERE n.vqa_key IS NOT NULL AND n.embedding IS NOT NULL
RETURN n.position, n.embedding;
