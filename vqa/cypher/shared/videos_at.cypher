MATCH (v:Video) WHERE v.path IN $paths AND v.source = 'pixels' AND v.vqa_key IS NOT NULL
RETURN v.*
