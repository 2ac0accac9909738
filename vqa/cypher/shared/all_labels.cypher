MATCH (n:Entity) WHERE n.vqa_key IS NOT NULL RETURN DISTINCT n.label;
MATCH (n:Entity) WHERE n.vqa_key IS NOT NULL AND n.kind IS NOT NULL RETURN DISTINCT n.kind;
MATCH (n:Action) WHERE n.vqa_key IS NOT NULL RETURN DISTINCT n.label;
MATCH (n:Scene) WHERE n.vqa_key IS NOT NULL AND n.label IS NOT NULL RETURN DISTINCT n.label;
