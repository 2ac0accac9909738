// Changes whenever a video is added, replaced or removed.
MATCH (v:Video) WHERE v.vqa_key IS NOT NULL
RETURN count(v), sum(v.revision)
