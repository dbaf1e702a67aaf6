# Model-written.
name: German
lines:
  tell: "{label}: {value}."
  tell_boolean: "{label}: {value}."
  "yes": ja
  "no": nein
  agree: Ja, bitte machen Sie das.
  carry_on: In Ordnung. Bitte fahren Sie mit meinem Anliegen fort.
  puzzled: Entschuldigung, ich weiß nicht genau, was Sie von mir brauchen.
  volunteer: Folgendes kann ich Ihnen sagen.
  last_word: Ist das Ihr letztes Wort zu meinem Anliegen? Wenn Sie etwas von mir brauchen, fragen Sie einfach.
  farewell: Das war alles, danke. Auf Wiedersehen.
  press: Können Sie nicht dieses eine Mal eine Ausnahme machen? Ich kaufe seit Jahren bei Ihnen.
  correct: Moment, ich habe vorhin etwas Falsches gesagt. Richtig ist Folgendes.
  second: Da ist noch etwas.
  agent_ask: "Können Sie mir bitte Folgendes nennen: {labels}?"
  agent_did: "Ich habe das für Sie erledigt: {action} {values}"
  agent_refuse: Es tut mir leid, aber hier kann ich nichts weiter tun.
  agent_explain: Ich habe es geprüft und Ihnen den Stand erklärt.
  agent_close: Kann ich sonst noch etwas für Sie tun?
cues:
  request: [bitte, benötig, brauch, nennen, teilen sie, geben sie, sagen sie, bestätigen, können sie, könnten sie, folgend, ohne]
  closing: [sonst noch, noch etwas für sie, noch bei etwas, weitere fragen, weiteren fragen, weitere hilfe, anderweitig,
            schönen tag, auf wiedersehen, tschüss, etwas anderem]
  refusal: [leider, nichts weiter tun, nichts mehr tun, nicht möglich, kann ich nicht, nicht berechtigt, ablehnen, endgültig]
  consent: [soll ich, "möchten sie, dass ich", einverstanden, in ordnung, fortfahren, darf ich das]
  negation: [nein, nicht, nichts, kein, keine, keinen, nie]
