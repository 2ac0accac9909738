MATCH (v:Video)-[:HAS_GAP]->(n:Gap) WHERE n.vqa_key IS NOT NULL
RETURN v.id, n.cause, n.missing, n.t_start, n.t_end
