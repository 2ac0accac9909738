MATCH (d:VqaDraft {vqa_key: $draft}) SET d.is_condemned = true, d.touched = timestamp()
