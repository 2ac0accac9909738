MATCH (d:VqaDraft) WHERE d.vqa_key IS NOT NULL
RETURN d.vqa_key, d.video, (timestamp() - d.touched) / 1000.0
