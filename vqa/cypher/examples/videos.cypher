// Every video, with its length.
MATCH (v:Video)
RETURN v.title AS video, v.source AS source, v.duration AS seconds
ORDER BY video, source
