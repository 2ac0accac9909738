MATCH (v:Video) WHERE v.vqa_key IS NOT NULL
RETURN v.*
