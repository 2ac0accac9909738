// The first release wrote no format.
MATCH (v:Video) WHERE v.vqa_key IS NOT NULL AND coalesce(v.format, 1) <> $format
RETURN v.id, coalesce(v.format, 1)
