MATCH (v:Video)-[:HAS_ENTITY]->(n:Entity)
WHERE (n.label IN $labels OR n.kind IN $labels) AND n.vqa_key IS NOT NULL RETURN DISTINCT v.id;
MATCH (v:Video)-[:HAS_ACTION]->(n:Action) WHERE n.label IN $labels AND n.vqa_key IS NOT NULL RETURN DISTINCT v.id;
MATCH (v:Video)-[:HAS_SCENE]->(n:Scene) WHERE n.label IN $labels AND n.vqa_key IS NOT NULL RETURN DISTINCT v.id;
