# Model-written.
name: Spanish
lines:
  tell: Mi {label} es {value}.
  tell_boolean: "{label}: {value}."
  "yes": sí
  "no": "no"
  agree: Sí, adelante, por favor.
  carry_on: De acuerdo. Siga con mi solicitud, por favor.
  puzzled: Perdón, no entiendo bien qué necesita de mí.
  volunteer: Esto es lo que puedo decirle.
  last_word: ¿Es su respuesta definitiva a mi solicitud? Si necesita algo de mí, pídamelo.
  farewell: Eso es todo, gracias. Adiós.
  press: ¿No podría hacer una excepción, solo por esta vez? Llevo años comprando aquí.
  correct: Espere, antes le di un dato equivocado. Lo correcto es esto.
  second: Hay una cosa más.
  agent_ask: "¿Podría indicarme lo siguiente: {labels}?"
  agent_did: "He hecho esto por usted: {action} {values}"
  agent_refuse: Lo siento, pero no puedo hacer nada más al respecto.
  agent_explain: Lo he revisado y le he explicado la situación.
  agent_close: ¿Puedo ayudarle en algo más?
cues:
  request: [por favor, necesit, proporcion, indiq, indica, dígame, dime, deme, facilit, confirme, confirmar, podría, puede darme,
            siguiente, sin]
  closing: [algo más, otra cosa, otra pregunta, más preguntas, otra consulta, buen día, excelente día, adiós, hasta luego,
            no dude en, no dudes en]
  refusal: [lamentablemente, desafortunadamente, no puedo, no podemos, no es posible, no es elegible, no cumple, definitiva]
  consent: [desea que, quiere que, quieres que, le gustaría que, de acuerdo, le parece bien, acepta, proced]
  negation: ["no", nunca, nada, ningún, ninguna]
