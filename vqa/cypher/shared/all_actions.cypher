// The raw material for what follows what.
MATCH (v:Video)-[:HAS_ACTION]->(a:Action)
WHERE v.source = $source AND a.vqa_key IS NOT NULL AND a.score >= 0.5
RETURN v.name, a.t_start, a.t_end, a.label, a.verb
