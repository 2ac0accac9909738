MATCH (n:Speech) WHERE n.vqa_key IS NOT NULL RETURN 1 AS found LIMIT 1;
MATCH (n:ScreenText) WHERE n.vqa_key IS NOT NULL RETURN 1 AS found LIMIT 1
