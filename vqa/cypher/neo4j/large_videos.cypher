MATCH (v:Video) WHERE v.vqa_key IN $ids AND COUNT { (v)-->() } + COUNT { (v)-[:HAS_SCENE]->()-->() } > $size
RETURN v.id
