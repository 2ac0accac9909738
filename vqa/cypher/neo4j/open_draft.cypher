CREATE (:VqaDraft {vqa_key: $draft, video: $video, touched: timestamp()})
