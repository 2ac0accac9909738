// The actions of one video, in order. Takes --param video=NAME.
MATCH (:Video {title: $video})-[:HAS_ACTION]->(a:Action)
RETURN a.t_start AS t_start, a.t_end AS t_end, a.label AS action
ORDER BY t_start, t_end, action
