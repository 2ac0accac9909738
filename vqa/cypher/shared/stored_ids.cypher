MATCH (v:Video) WHERE v.id IN $ids AND v.vqa_key IS NOT NULL
RETURN v.id, v.revision, v.name
