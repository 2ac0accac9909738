MATCH (v:Video {name: $name}) WHERE v.vqa_key IS NOT NULL
RETURN v.name, v.duration, v.id, v.source, v.path, v.recorded_at, v.settings, v.encoder, v.revision
