// One video's entities, actions, scenes, objects and relations, without their vectors.
MATCH (:Video {id: $id})-[:HAS_ENTITY]->(n:Entity) WHERE n.vqa_key IS NOT NULL
RETURN n.position, n.id, n.label, n.t_start, n.t_end, n.score, n.kind, n.colour;
MATCH (:Video {id: $id})-[:HAS_ACTION]->(n:Action) WHERE n.vqa_key IS NOT NULL
RETURN n.position, n.label, n.verb, n.t_start, n.t_end, n.agent_id, n.target_id, n.score;
MATCH (:Video {id: $id})-[:HAS_SCENE]->(n:Scene) WHERE n.vqa_key IS NOT NULL
RETURN n.t, n.label, n.score;
MATCH (:Video {id: $id})-[:HAS_SCENE]->(:Scene)-[:HAS_OBJECT]->(n:Object) WHERE n.vqa_key IS NOT NULL
RETURN n.position, n.t, n.entity_id, n.box, n.score;
MATCH (:Video {id: $id})-[:HAS_SCENE]->(:Scene)-[:HAS_RELATION]->(n:Relation) WHERE n.vqa_key IS NOT NULL
RETURN n.position, n.t, n.subject_id, n.predicate, n.target_id, n.score;
