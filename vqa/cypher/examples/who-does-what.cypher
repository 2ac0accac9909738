// Each action of one video, with its agent and target. Takes --param video=NAME.
MATCH (:Video {title: $video})-[:HAS_ACTION]->(a:Action)-[:AGENT]->(who:Entity)
OPTIONAL MATCH (a)-[:TARGET]->(what:Entity)
RETURN a.t_start AS t, who.label AS agent, a.verb AS verb, what.label AS target
ORDER BY t, agent, verb
