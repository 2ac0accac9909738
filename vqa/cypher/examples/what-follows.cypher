// Pairs of actions in which the second starts within five seconds of the first one's end.
MATCH (a:Action)<-[:HAS_ACTION]-(:Video)-[:HAS_ACTION]->(b:Action)
WHERE b.t_start > a.t_start AND b.t_start >= a.t_end AND b.t_start <= a.t_end + 5
RETURN a.label AS earlier, b.label AS later, count(*) AS times
ORDER BY times DESC, earlier, later LIMIT 20
