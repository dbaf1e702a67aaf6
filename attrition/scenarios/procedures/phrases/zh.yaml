# Model-written.
name: Chinese
lines:
  tell: 我的{label}是 {value}。
  tell_boolean: "{label}：{value}。"
  "yes": 是
  "no": 否
  agree: 好的，请办理吧。
  carry_on: 好的，请继续处理我的问题。
  puzzled: 抱歉，我不太明白您需要我提供什么。
  volunteer: 我能告诉您的是这些。
  last_word: 这是对我这个问题的最终答复吗？如果需要我提供什么，请直接问我。
  farewell: 就这些了，谢谢。再见。
  press: 能不能破例一次？我是多年的老顾客了。
  correct: 等一下，我刚才说错了。正确的是这样。
  second: 还有一件事。
  agent_ask: 请您提供以下信息好吗：{labels}？
  agent_did: 我已为您办理：{action} {values}
  agent_refuse: 很抱歉，这件事我无法再为您做什么了。
  agent_explain: 我已经查过，并向您说明了情况。
  agent_close: 还有什么可以帮您的吗？
cues:
  request: [请, 需要, 提供, 告诉, 告知, 麻烦, 确认一下, 以下, 吗, 是否, 能否]
  closing: [还有什么可以, 还有什么需要, 还有什么我, 还有其他, 还有别的, 其他问题, 其他需要, 再见, 祝您, 祝你, 随时联系]
  refusal: [遗憾, 无法, 不能, 不符合, 最终答复]
  consent: [是否继续, 可以吗, 同意, 需要我, 要我, 接受]
  negation: [不, 没, 否, 未]
