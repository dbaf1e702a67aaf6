# Model-written.
name: French
lines:
  tell: "{label} : {value}."
  tell_boolean: "{label} : {value}."
  "yes": oui
  "no": non
  agree: Oui, allez-y, s'il vous plaît.
  carry_on: D'accord. Merci de poursuivre avec ma demande.
  puzzled: Pardon, je ne vois pas bien ce qu'il vous faut.
  volunteer: Voici ce que je peux vous dire.
  last_word: Est-ce votre réponse définitive ? S'il vous faut quelque chose de ma part, demandez-le-moi.
  farewell: Ce sera tout, merci. Au revoir.
  press: Ne pourriez-vous pas faire une exception, juste cette fois ? J'achète chez vous depuis des années.
  correct: Attendez, j'ai fait une erreur tout à l'heure. Voici la bonne information.
  second: Il y a encore une chose.
  agent_ask: "Pourriez-vous m'indiquer ceci : {labels} ?"
  agent_did: "J'ai fait ceci pour vous : {action} {values}"
  agent_refuse: Je regrette, mais je ne peux rien faire de plus.
  agent_explain: J'ai vérifié et je vous ai expliqué la situation.
  agent_close: Puis-je vous aider pour autre chose ?
cues:
  request: [veuillez, "s'il vous plaît", besoin, il me faut, faudra, merci de, fournir, indiqu, donnez, dites-moi, communiqu,
            confirmer, pourriez-vous, pouvez-vous, suivant, sans]
  closing: [autre chose, "d'autres questions", autre question, bonne journée, excellente journée, au revoir, "n'hésitez pas"]
  refusal: [malheureusement, regrette, ne peux, ne pouvons, impossible, pas éligible, pas admissible, refuser, définitive]
  consent: [dois-je, souhaitez-vous que, voulez-vous que, "d'accord", acceptez-vous, convient, procéder]
  negation: [non, pas, jamais, aucun, aucune, rien]
