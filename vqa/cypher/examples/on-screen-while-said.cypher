// The text that is on screen when a word is said. Takes --param word=TEXT.
MATCH (s:Speech)<-[:HAS_SPEECH]-(v:Video)-[:HAS_TEXT]->(x:ScreenText)
WHERE toLower(s.text) CONTAINS toLower($word) AND x.t_start < s.t_end AND x.t_end > s.t_start
RETURN v.title AS video, s.t_start AS t, s.text AS said, x.text AS on_screen
ORDER BY video, t, on_screen
