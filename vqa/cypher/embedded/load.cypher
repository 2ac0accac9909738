// Each parameter is an Arrow table: nodes under their label, edges under their name in graph/rows.py.
COPY Video FROM $Video;
COPY Entity FROM $Entity;
COPY Scene FROM $Scene;
COPY Object FROM $Object;
COPY Relation FROM $Relation;
COPY Action FROM $Action;
COPY HAS_SCENE FROM $has_scene;
COPY HAS_ACTION FROM $has_action;
COPY HAS_ENTITY FROM $has_entity;
COPY NEXT FROM $next;
COPY SPANS FROM $spans;
COPY AGENT FROM $agent;
COPY TARGET FROM $action_target (from='Action', to='Entity');
COPY TARGET FROM $relation_target (from='Relation', to='Object');
COPY HAS_RELATION FROM $has_relation;
COPY SUBJECT FROM $subject;
COPY HAS_OBJECT FROM $has_object;
COPY INSTANCE_OF FROM $instance_of;
