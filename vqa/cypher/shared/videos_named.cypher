MATCH (v:Video {name: $name}) WHERE v.vqa_key IS NOT NULL
RETURN v.*
