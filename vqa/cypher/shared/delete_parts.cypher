MATCH (v:Video)-[:HAS_SCENE]->(:Scene)-[:HAS_RELATION]->(n:Relation)
WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n;
MATCH (v:Video)-[:HAS_SCENE]->(:Scene)-[:HAS_OBJECT]->(n:Object)
WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n;
MATCH (v:Video)-[:HAS_SCENE]->(n:Scene) WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n;
MATCH (v:Video)-[:HAS_ACTION]->(n:Action) WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n;
MATCH (v:Video)-[:HAS_ENTITY]->(n:Entity) WHERE v.id IN $ids AND n.vqa_key IS NOT NULL DETACH DELETE n;
