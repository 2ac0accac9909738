MATCH (v:Video) WHERE v.id STARTS WITH $prefix AND v.vqa_key IS NOT NULL
RETURN v.*
