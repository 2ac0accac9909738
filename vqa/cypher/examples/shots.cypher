// The shots of one video, with their captions. Takes --param video=NAME.
MATCH (:Video {title: $video})-[:HAS_SHOT]->(s:Shot)
RETURN s.t_start AS t_start, s.t_end AS t_end, s.caption AS caption
ORDER BY t_start
