// The node of a video whose file has new content goes on as the new video, with what others gave it.
UNWIND $pairs AS pair
MATCH (v:Video {vqa_key: pair[0]}) WHERE NOT EXISTS { (:Video {vqa_key: pair[1]}) }
SET v.vqa_key = pair[1], v.id = pair[1]
