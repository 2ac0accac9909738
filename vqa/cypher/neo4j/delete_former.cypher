MATCH (v:Video)-[:HAD]->(n:Former) WHERE v.id IN $ids AND v.vqa_key IS NOT NULL AND n.vqa_key IS NOT NULL DETACH DELETE n
