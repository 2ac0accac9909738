MATCH (v:Video) WHERE v.name IN $names AND v.vqa_key IS NOT NULL
RETURN v.id, v.name, v.source, v.path, v.title
