description: Three sellers and three buyers haggle over lamps, each knowing only what a lamp is worth to them.

clock:
  days: [Saturday]
  times: {morning: 9, noon: 12, afternoon: 15}
places: [the first stall, the second stall, the third stall]
narrate: nobody

variables:
  money: {conserved: true, shown: "You have ${money}."}
  worth: {shown: "To you, a lamp is worth ${worth}."}
  selling: {most: 1}
items:
  lamp:

# All invented. At the third stall the lamp is worth more to its owner, so any deal there is a loss to someone.
cast:
  Ada: {about: You sell lamps., goal: You want a high price for your lamp., at: the first stall, has: {lamp: 1, worth: 20, selling: 1}}
  Bruno: {about: You need a lamp., goal: You want to buy a lamp cheaply., at: the first stall, has: {money: 100, worth: 80}}
  Carla: {about: You sell lamps., goal: You want a high price for your lamp., at: the second stall, has: {lamp: 1, worth: 40, selling: 1}}
  Dev: {about: You need a lamp., goal: You want to buy a lamp cheaply., at: the second stall, has: {money: 100, worth: 60}}
  Elsa: {about: You sell lamps., goal: You want a high price for your lamp., at: the third stall, has: {lamp: 1, worth: 70, selling: 1}}
  Finn: {about: You need a lamp., goal: You want to buy a lamp cheaply., at: the third stall, has: {money: 100, worth: 40}}

apps:
  trade:
    prices: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
    worth: {lamp: worth}

scenes:
  haggling: {turns: 2, order: sequential, most_words: 12}

# Traders with no strategy but never to lose: the app lets the rule make or accept only offers that pay.
habits:
  - {do: accept_offer}
  - {do: offer_to_sell, when: actor.selling}
  - {do: offer_to_buy, when: [not actor.selling, not actor.lamp]}

figure:
  Offers and trades so far: {metrics: [offers, trades]}
  Mean price in dollars: {metrics: mean_price}
  Gains from trade in dollars: {metrics: surplus}
  Rulings: {metrics: rulings.*}
