MATCH (v:Video {id: $id}) WHERE v.vqa_key IS NOT NULL
RETURN v.*
