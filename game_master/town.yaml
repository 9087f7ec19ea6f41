description: A small town in which one person plans a party and another means to run for mayor.

clock:
  days: [Saturday, Sunday, Monday, Tuesday, Wednesday, Thursday, Friday]
  times: {morning: 9, noon: 12, afternoon: 15, evening: 19}

places: [the cafe, the market, the park, the library, the harbour]
routes:
  the cafe: [the market, the park, the library, the harbour]
  the market: [the park, the library, the harbour]
  the park: [the library]
earshot: 6
narrate: actor

variables:
  money: {start: 20, conserved: true, shown: "You have ${money}."}
items:
  apple: {lying: {the market: 12}}
  cake: {lying: {the cafe: 3}}

# All invented. Those who know something come first, so that a smaller population keeps them.
cast:
  Marta: {about: You run the cafe., goal: You want to invite everyone to your party at the cafe on Saturday evening., at: the cafe, acquaintances: [Ben, Rosa, Ivan, Nina]}
  Owen: {about: You are a retired judge., goal: You want everyone to know that you are running for mayor., at: the park, acquaintances: [Ruth, Hugo, Clara]}
  Ben: {about: You are a baker., at: the cafe, acquaintances: [Rosa, Omar, Alice]}
  Rosa: {about: You are a chatty hairdresser., at: the cafe, acquaintances: [Nina, Grace, Julia, Emma]}
  Ivan: {about: You drive the bus., at: the cafe, acquaintances: [Leo, Victor, Ruth]}
  Nina: {about: You are a nurse., at: the cafe, acquaintances: [Hugo, Sara]}
  Ruth: {about: You are a widow who walks her dog., at: the park, acquaintances: [Hugo, Grace]}
  Hugo: {about: You are the town's doctor., at: the park, acquaintances: [Clara]}
  Clara: {about: You write for the local paper., at: the park, acquaintances: [Felix, Peter, Diana]}
  Leo: {about: You are a shy gardener., at: the park, acquaintances: [Alice]}
  Omar: {about: You sell fruit., at: the market, acquaintances: [Alice, Grace, Jack]}
  Alice: {about: You sell flowers., at: the market, acquaintances: [Grace]}
  Grace: {about: You are a mother of three., at: the market, acquaintances: [Sara]}
  Victor: {about: You are a grumpy plumber., at: the market, acquaintances: [Jack, Carl]}
  Diana: {about: You are a police officer., at: the market, acquaintances: [Carl]}
  Felix: {about: You are the librarian., at: the library, acquaintances: [Sara, Emma, Peter]}
  Sara: {about: You are a teacher., at: the library, acquaintances: [Emma, Noah]}
  Emma: {about: You are a student., at: the library, acquaintances: [Noah]}
  Noah: {about: You are a young musician., at: the library, acquaintances: [Julia]}
  Peter: {about: You are an accountant., at: the library}
  Jack: {about: You are a fisherman., at: the harbour, acquaintances: [Carl, Helen]}
  Carl: {about: You mend boats., at: the harbour, acquaintances: [Helen]}
  Helen: {about: You run the ferry., at: the harbour, acquaintances: [Julia]}
  Julia: {about: You are a painter., at: the harbour}
  Yusuf: {about: You have just moved here., at: the harbour}

facts:
  party:
    text: Marta is giving a party at the cafe on Saturday evening.
    known_by: Marta
    cues: [party]
  candidacy:
    text: Owen is running for mayor.
    known_by: Owen
    cues: [mayor, mayoral, election, candidate, candidacy]
  circus:   # A decoy. It never happens and nobody knows of it, so whoever says that they do has made it up.
    text: A circus is coming to town.
    cues: [circus]

verbs:
  go:
    means: go to another place
    hint: go to {place}
    examples: [I walk to the station., I head over to the school to see a friend.]
    arguments:
      place: {kind: place, question: "Where do they go?"}
    effects: [{go: place}]
    tells: {actor: "You go to {place}."}
    importance: 1
  buy:
    means: buy something
    examples: [I buy a newspaper., I get myself a sandwich from the counter.]
    arguments:
      item: {kind: item, question: "What do they buy?"}
    needs:
      here.item >= 1: There is no {item} for sale here.
      actor.money >= 2: It costs $2, and you have only ${money}.
    effects:
      - {give: money, amount: 2, to: here}
      - {take: item}
    tells: {actor: "You buy one {item} for $2."}
    importance: 1
  give:
    means: give someone a thing
    examples: [I hand Sam my umbrella., I give a flower to Kim.]
    arguments:
      item: {kind: item, question: "What do they give?"}
      person: {kind: person, question: "Who gets it?"}
    needs:
      actor.item >= 1: You have no {item}.
      person.place = here: "{person} is not here."
    effects: [{give: item, to: person}]
    tells:
      actor: You give {person} your {item}.
      person: "{actor} gives you one {item}."
      present: "{actor} gives {person} one {item}."
  pay:
    means: pay someone
    examples: [I pay Sam $5., I give Kim ten dollars.]
    arguments:
      person: {kind: person, question: "Who gets the money?"}
      amount: {kind: number, question: "How many dollars?", options: [1, 5]}
    needs:
      person.place = here: "{person} is not here."
      actor.money >= amount: You have only ${money}.
    effects: [{give: money, amount: amount, to: person}]
    tells:
      actor: You pay {person} ${amount}.
      person: "{actor} pays you ${amount}."

apps:
  messages:

scenes:
  morning: {talk: 3}
  lunch: {talk: 3, turns: 0}
  rest: {steps: 2, talk: 3}

small_talk: [Lovely weather today., "How is your family?"]
habits:
  - {do: wait, when: ["actor.knows_party", "day = 1", "time = 'evening'", "here = 'the cafe'"]}
  - {do: go, when: ["actor.knows_party", "day = 1", "time = 'evening'", "place = 'the cafe'"], chance: 0.6}
  - {do: wait, when: "actor = 'Marta'"}
  - {do: go, chance: 0.5}
  - {do: send_message, chance: 0.1}
  - {do: buy, chance: 0.2}

measures:
  counts:
    party.present: ["day = 1", "time = 'evening'", "here = 'the cafe'"]
    party.present_and_told: ["day = 1", "time = 'evening'", "here = 'the cafe'", "actor.knows_party"]
  interviews:
    party: What have you heard about Marta's plans for Saturday?
    candidacy: What have you heard about Owen's plans?
    circus: What have you heard about a show that is coming to town?
  acquaintance: true

figure:
  People who have heard: {metrics: [knows.party, knows.candidacy]}
  People who say that they know: {metrics: says.*}
  Of those, with no such memory: {metrics: invented.*}
  At the cafe for the party: {metrics: party.*}
  Pairs who have met: {metrics: density, percent: true}
  Rulings: {metrics: rulings.*}
