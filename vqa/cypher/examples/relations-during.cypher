// The relations that hold during actions with one verb. Takes --param verb=VERB.
MATCH (:Action {verb: $verb})-[:SPANS]->(:Scene)-[:HAS_RELATION]->(r:Relation),
      (s:Object)<-[:SUBJECT]-(r)-[:TARGET]->(o:Object)
RETURN s.label AS subject, r.predicate AS predicate, o.label AS target, count(*) AS scenes
ORDER BY scenes DESC, subject, predicate, target LIMIT 20
