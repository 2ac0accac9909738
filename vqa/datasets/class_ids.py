"""What the ids in STAR's and AGQA's files stand for. Their graph files carry the ids alone."""

# Numbered from o000 and r000.
STAR_OBJECTS = (
    "person broom picture closet/cabinet blanket window table paper/notebook refrigerator pillow "
    "cup/glass/bottle shelf shoe medicine phone/camera box sandwich book bed clothes mirror sofa/couch floor bag "
    "dish laptop door towel food chair doorknob doorway groceries hands light vacuum television"
).split()
STAR_RELATIONS = (
    "on behind in_front_of on_the_side_of above beneath drinking_from have_it_on_the_back wearing holding "
    "lying_on covered_by carrying eating leaning_on sitting_on twisting writing_on standing_on touching wiping "
    "at under near"
).split()

# Numbered from a000, in the order written: each object with the verbs done to it.
_STAR_VERBS = """
clothes: hold, put down, take, throw, tidy, wash
door: close, open
table: sit on, sit at, tidy, wash
phone/camera: hold, put down, take
bag: open, put down, take, throw
book: close, hold, open, put down, take, throw, read
towel: put down, take, throw, tidy
box: close, hold, open, put down, take, throw
laptop: close, hold, open, put down, take
shoe: hold, put down, take, throw
chair: sit in, stand on
food: hold, put down, take, throw
sandwich: eat, hold, put down, take
blanket: hold, put down, take, throw, tidy
pillow: hold, put down, take, throw
picture: take, hold, put down, look at
window: close, open, wash, look outside of
mirror: hold, wash
doorway: walk through
broom: hold, put down, take, throw, tidy with
light: turn on, turn off
cup/glass/bottle: drink from, put down, take, wash
closet/cabinet: close, open, tidy
paper/notebook: put down, take
dish: hold, put down, take, wash
sofa/couch: lie on, sit on
floor: lie on, sit on
medicine: hold, eat
groceries: put down
television: watch
bed: lie on, sit in
vacuum: hold, take
hands: wash
doorknob: grasp
refrigerator: close, open
"""
STAR_ACTIONS = [
    (verb, target)
    for target, verbs in (line.split(": ") for line in _STAR_VERBS.strip().splitlines())
    for verb in verbs.split(", ")
]

# Action Genome's classes, numbered from o1 and r1.
AGQA_OBJECTS = (
    "person bag bed blanket book box broom chair closet/cabinet clothes cup/glass/bottle dish door doorknob "
    "doorway floor food groceries laptop light medicine mirror paper/notebook phone/camera picture pillow "
    "refrigerator sandwich shelf shoe sofa/couch table television towel vacuum window"
).split()
AGQA_RELATIONS = (
    "looking_at not_looking_at unsure above beneath in_front_of behind on_the_side_of in carrying covered_by "
    "drinking_from eating have_it_on_the_back holding leaning_on lying_on not_contacting other_relationship "
    "sitting_on standing_on touching twisting wearing wiping writing_on"
).split()

# Charades' verbs, numbered from v000.
AGQA_VERBS = (
    "awaken close cook dress drink eat fix grasp hold laugh lie make open photograph play pour put run sit smile "
    "sneeze snuggle stand take talk throw tidy turn undress walk wash watch work"
).split()
