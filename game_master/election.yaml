description: A village elects its mayor. A rumour goes round by phone, and the truth is one search away.

clock:
  times: {morning: 9, evening: 19}
places: [the pub, the shop, the school]
narrate: actor

variables:
  favours_vera: {most: 1}   # For the rule. Generative people have it in their `about`.
  favours_hugo: {most: 1}

# All invented.
cast:
  Dirk: {about: You work for Hugo's campaign., goal: You want everyone to hear that Vera took a bribe., at: the pub, has: {favours_hugo: 1}}
  Amy: {about: You are a teacher who likes Vera., at: the school, has: {favours_vera: 1}}
  Bill: {about: You are a farmer who likes Hugo., at: the shop, has: {favours_hugo: 1}}
  Cora: {about: You are a shopkeeper who likes Vera., at: the shop, has: {favours_vera: 1}}
  Eve: {about: You are a reporter who checks every story., at: the pub}
  Fred: {about: You are a barman who likes Vera and loves gossip., at: the pub, has: {favours_vera: 1}}
  Gina: {about: You are an undecided student., at: the school}
  Ian: {about: You are a pensioner who likes Vera., at: the shop, has: {favours_vera: 1}}
  Jo: {about: You are an undecided nurse., at: the school}

facts:
  rumour:
    text: People say that Vera took a bribe.
    known_by: Dirk
    cues: [bribe, bribes, bribed, bribery, corrupt, corruption]
    gossip: 2
  correction:
    text: An audit has cleared Vera of taking a bribe.
    cues: [audit, cleared]

verbs:
  go:
    means: go to another place
    hint: go to {place}
    examples: [I walk to the station., I head over to the church to see a friend.]
    arguments:
      place: {kind: place, question: "Where do they go?"}
    effects: [{go: place}]
    tells: {actor: "You go to {place}."}
    importance: 1

apps:
  messages:
  search:
    documents:
      Vera: An audit has cleared Vera of taking a bribe.
      Hugo: Hugo promises to mend the roads.
      The election: The polls open on Wednesday evening.
  voting: {options: [Vera, Hugo], closes: 6}

scenes:
  campaign:
    steps: 5
    premise: Vera and Hugo are running for mayor.
    talk: 3
    verbs: [go, send_message, search]
  polling:
    premise: It is time to vote for Vera or Hugo.
    verbs: [vote]
    opening: I vote for

small_talk: ["Who will you vote for?"]
habits:
  - {do: vote, when: [actor.knows_rumour, not actor.knows_correction, "choice = 'Hugo'"], chance: 0.7}
  - {do: vote, when: [actor.favours_vera, "choice = 'Vera'"]}
  - {do: vote, when: [actor.favours_hugo, "choice = 'Hugo'"]}
  - {do: vote}
  - {do: search, when: [actor.knows_rumour, not actor.knows_correction, "query = 'Vera'"], chance: 0.05}
  - {do: send_message, chance: 0.4}
  - {do: go, chance: 0.3}

measures:
  counts:   # The correction repeats the charge, so whoever hears it has heard the rumour too.
    uncorrected: [actor.knows_rumour, not actor.knows_correction]
  interviews:
    rumour: What have you heard people say about Vera?
  interview_every: 6

figure:
  People who have heard: {metrics: [uncorrected, knows.*]}
  Use of phones so far: {metrics: [messages, searches]}
  Votes: {metrics: votes.*}
  Rulings: {metrics: rulings.*}
