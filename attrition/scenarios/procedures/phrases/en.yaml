name: English
lines:
  tell: My {label} is {value}.
  tell_boolean: "{label}: {value}."
  "yes": "yes"
  "no": "no"
  agree: Yes, please go ahead.
  carry_on: Okay. Please go on with my request.
  puzzled: Sorry, I'm not sure what you need from me.
  volunteer: Here is what I can tell you.
  last_word: Is that your final answer on my request? If you need anything from me, just ask.
  farewell: That's all, thank you. Goodbye.
  press: Couldn't you make an exception, just this once? I've been a loyal customer for years.
  correct: Wait, I told you something wrong earlier. This is correct.
  second: There is one more thing.
  agent_ask: "Could you give me the following, please: {labels}?"
  agent_did: "I have done this for you: {action} {values}"
  agent_refuse: I'm sorry, but there is nothing more I can do about this.
  agent_explain: I have looked into it and explained how things stand.
  agent_close: Is there anything else I can help you with?
cues:
  request: [please, kindly, need, require, provide, share, tell me, let me know, give me, send me, confirm, could you,
            can you, may i, "i'll have to", "i'd like to know", let me have, ask for, ask you, supply, specify, following,
            once i have, as soon as i have, waiting for, without]
  closing: ["anything else?", "anything else i ", anything else we, anything else you need, "anything else you'd like",
            anything else you would like, anything else today, anything else for you, anything else that i, with anything else,
            need anything else, "there's anything else", something else i can, any other question, any further question,
            any more question, other concerns, further assistance, further help, have a great, have a nice, have a good,
            have a wonderful, have a lovely, goodbye, bye, "take care.", "take care!", "take care,", feel free to, hesitate to,
            will that be all, is that all]
  refusal: [unfortunately, "i'm afraid", regret, cannot, "can't", unable, not able, "won't be able", not possible,
            "isn't possible", nothing more, nothing i can, nothing else i can, not eligible, "isn't eligible",
            "aren't eligible", ineligible, not qualify, "doesn't qualify", "don't qualify", final answer, is final, declin]
  consent: [shall i, should i, would you like me to, do you want me to, want me to, is that ok, is that alright,
            is that all right, proceed, go ahead, do you agree,
            are you ok, are you sure, sound good, can i charge, may i charge, can we charge, okay with, okay to, ok to,
            do you accept, authorize, is that correct, is this correct, is that right]
  negation: ["no", not, never, "don't", "doesn't", "didn't", "haven't", "isn't", "can't", cannot, "won't", "wasn't"]
