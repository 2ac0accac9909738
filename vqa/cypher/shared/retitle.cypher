UNWIND $videos AS video
MATCH (v:Video) WHERE v.id = video.id AND v.vqa_key IS NOT NULL
SET v.title = video.title
