MATCH (d:VqaDraft {vqa_key: $draft}) DETACH DELETE d
