# Model-written.
translations:
  zh:
    facts:
      customer_name:
        label: 全名
        asked_as: [姓名, 名字, 怎么称呼, 贵姓]
      account_id:
        label: 账户ID
        asked_as: [账户 id, 账号, 帐号, 账户编号, 帐户id, 账户号]
      order_id:
        label: 订单号
        asked_as: [订单id, 订单 id, 订单编号]
      username:
        label: 用户名
        asked_as: [登录名]
      email:
        label: 电子邮箱
        asked_as: [邮箱, 电子邮件, 邮件地址, 邮箱地址, 电子邮件地址]
      has_email:
        label: 是否记得邮箱
        say:
          'yes': 我记得注册时用的邮箱。
          'no': 我不记得注册时用的邮箱了。
      zip_code:
        label: 邮政编码
        asked_as: [邮编]
      phone:
        label: 电话号码
        asked_as: [电话, 手机, 联系方式]
      pin:
        label: PIN码
        asked_as: [pin]
      password:
        label: 密码
      security_answer:
        label: 安全问题的答案
        asked_as: [安全问题, 密保, 娘家姓]
      address:
        label: 完整地址
        asked_as: [地址, 住址]
      member_level:
        label: 会员等级
        asked_as: [会员, 等级, 级别]
      product:
        label: 商品名称
        asked_as: [商品, 产品, 品牌]
        say: 商品是 {value}。
      shipping_status:
        label: 物流状态
        asked_as: [状态, 发货, 物流, 配送情况]
        say: 物流状态显示“{value}”。
      days_since_purchase:
        label: 购买至今的天数
        asked_as: [日期, 什么时候, 何时, 多久, 多少天, 几天, 购买时间, 天内, 个月]
        say: 我是 {value} 天前买的。
      receipt:
        label: 收据
        asked_as: [小票, 发票, 购物凭证, 购买凭证]
        say:
          'yes': 我有收据。
          'no': 我没有收据。
      packaging:
        label: 原包装
        asked_as: [包装]
        say:
          'yes': 商品还在原包装里。
          'no': 原包装已经没有了。
      return_method:
        label: 退货方式
        asked_as: [方式, 如何退, 怎么退]
        say: 退货方式我选“{value}”。
      refund_method:
        label: 退款方式
        asked_as: [方式, 如何退, 怎么退]
        say: 退款方式我选“{value}”。
      amount:
        label: 金额
        asked_as: [多少钱, 数额, 多少]
        say: 金额是 {value} 美元。
      knows_amount:
        label: 是否知道金额
        say:
          'yes': 我知道是多少钱。
          'no': 我不知道金额。
      item_price:
        label: 商品价格
        asked_as: [价格, 多少钱, 金额, 价钱]
        say: 这件商品的价格是 {value} 美元。
      earlier_refund:
        label: 之前的退款金额
        asked_as: [之前, 原来, 先前, 金额]
        say: 我之前的退款是 {value} 美元。
      refund_complaint:
        label: 异议
        asked_as: [满意]
        say:
          none: 这些我都没意见。
          status: 我对退款状态不满意，太慢了。
          method: 状态没问题，但我想更改退款的方式。
      heard_from:
        label: 消息来源
        asked_as: [得知, 来源, 听说, 怎么知道, 发现, 了解到]
        say:
          email: 我是在一封邮件里看到的。
          spouse: 是我的配偶告诉我的。
          news: 我是在新闻里看到的。
      credit_source:
        label: 余额的来源
        asked_as: [来源, 来自, 哪里, 怎么获得]
        say: 这笔余额来自{value}。
      new_street:
        label: 新街道地址
        asked_as: [新地址, 新的地址, 新的街道]
      new_name:
        label: 新姓名
        asked_as: [新名字, 新的姓名, 新的名字, 改成]
      new_phone:
        label: 新电话号码
        asked_as: [新号码, 新的电话, 新的手机, 新手机, 改成]
      payment_method:
        label: 当前付款方式
        asked_as: [付款方式, 支付方式]
      new_payment_method:
        label: 新付款方式
        asked_as: [新的付款, 新的支付, 新支付, 改成, 改为, 换成, 哪种]
      still_wants_change:
        label: 是否仍要更改
        asked_as: [仍然, 仍要, 还要, 以后的订单, 未来]
        say:
          'yes': 即使只对以后的订单有效，我也要更改。
          'no': 如果只对以后的订单有效，那就不用改了。
      satisfied:
        label: 是否满意
        asked_as: [满意]
        say:
          'yes': 好吧，这样我就满意了。
          'no': 我还是不满意，这样不够。
      days_waited:
        label: 已等待的天数
        asked_as: [多久, 多少天, 几天, 等待, 等了, 多长时间, 什么时候]
        say: 我已经等了 {value} 天。
      days_late:
        label: 逾期天数
        asked_as: [逾期, 几天, 多少天, 多久, 晚了]
        say: 我的付款逾期了 {value} 天。
      wants_manager:
        label: 是否要找经理
        asked_as: [经理, 主管, 上级]
        say:
          'yes': 如果不能延期，我要找经理谈。
          'no': 不用找经理了，我接受您的答复。
      already_paid:
        label: 账单是否已付
        asked_as: [已经支付, 已支付, 付过, 付款, 付了, 已付]
        say:
          'yes': 账单我已经付了。
          'no': 账单我还没有付。
      wants_to_pay:
        label: 是否现在付款
        asked_as: [付款, 支付, 缴]
        say:
          'yes': 我想现在付清全部应付金额。
          'no': 我今天不想付款。
      wanted_fix:
        label: 希望的更正
        asked_as: [更正, 修改, 更改, 解决]
        say: 如果订单有问题，我需要“{value}”。
      wanted_change:
        label: 更改类型
        asked_as: [修改, 更改]
        say: 我需要“{value}”。
      card_number:
        label: 卡号
        asked_as: [信用卡号, 信用卡信息, 银行卡信息]
      card_expiry:
        label: 卡片有效期
        asked_as: [有效期, 到期, 信用卡信息, 银行卡信息]
      boots_question:
        say:
          paint_stain: 怎么去掉上面的油漆？
          width: 鞋有多宽？
          gum: 怎么去掉鞋底的口香糖？
          wearing_in: 要穿多久才合脚？
          waterproof: 防水吗？
          lace_color: 鞋带是什么颜色？
          size_in_stock: 我的尺码什么时候补货？
          warranty: 有保修吗？
      shirt_question:
        say:
          stain: 怎么去除污渍？
          washing: 应该怎么洗？
          sleeve_length: 袖子有多长？
          collar_width: 领子有多宽？
          shrinking: 会缩水吗？
          size_in_stock: 中码有货吗？
          button_color: 纽扣是棕色还是黑色？
          material: 是什么材质的？
      jeans_question:
        say:
          grass_stain: 怎么去除草渍？
          washing: 应该多久洗一次？
          leg_length: 裤腿有多长？
          tailoring_cost: 改裤子要多少钱？
          shrinking: 会缩水吗？
          color: 是深蓝色还是黑色？
          other_sizes: 有更大的尺码吗？
          ripped_design: 有破洞款吗？
      jacket_question:
        say:
          wine_stain: 怎么去除红酒渍？
          washing: 可以机洗吗？
          sleeve_length: 袖子有多长？
          hood: 帽子怎么拆下来？
          shrinking: 会缩水吗？
          in_stock: 有货吗？
          material: 是什么材质的？
          warmth: 冬天穿够暖和吗？
      pricing_question:
        say:
          gift_wrapping: 礼品包装多少钱？
          name_stitching: 绣上我的名字要多少钱？
          overnight_shipping: 次日达多少钱？
          free_shipping: 买满多少可以免运费？
      membership_question:
        say:
          levels: 有哪些等级？
          qualifying: 怎样才能成为高级会员？
          benefits: 有哪些权益？
          duration: 有效期多长？
      timing_question:
        say:
          spring_collection: 春季新品什么时候上市？
          store_opening: 本地门店几点开门？
          annual_sale: 年度促销什么时候开始？
          promo_expiry: 优惠码什么时候过期？
      policy_question:
        say:
          cancel_subscription: 取消订阅有什么规定？
          late_payment: 订阅费逾期会怎样？
          refunds: 你们的退款政策是什么？
          returns: 你们的退货政策是什么？
    words:
      gold: 金卡
      silver: 银卡
      bronze: 铜卡
      guest: 访客
      order received: 已接单
      in transit: 运输中
      out for delivery: 派送中
      delivered: 已送达
      by mail: 邮寄
      in store: 到店
      drop off center: 代收点
      gift card: 礼品卡
      add value: 存入账户余额
      paper check: 纸质支票
      credit card: 信用卡
      debit card: 借记卡
      paypal: PayPal
      subscription refund: 订阅退款
      previous purchase: 以前的购物
      promotional package: 促销礼包
      change date: 更改日期
      change address: 更改地址
      change item: 更改商品
      change price: 更改价格
      change order: 更改订单
      change method: 更改方式
      remove service: 移除服务
      add service: 添加服务
      tomorrow: 明天
      next week: 下周
      give credit: 返还额度
      waive fee: 免除费用
      renew subscription: 续订
      extend subscription: 订阅延期
      manager: 经理
      website team: 网站团队
      purchasing department: 采购部
      troubleshoot: 故障排查
      email: 邮件
      spouse: 配偶
      news: 新闻
    replies:
      enter-details: 我已为您录入：{values}。
      offer-refund: 我已为您退款 {values} 美元。
      make-purchase: 我已为您下单：{values}。
      update-order: 我已更新您的订单：{values}。
      update-account: 我已更新您的账户：{values}。
      notify-team: 我已将此事转达：{values}。
      promo-code: 我已为您生成优惠码。{values}
      make-password: 我已为您生成新密码，依据是：{values}。
    policies:
      recover_username: 我想不起我的用户名了。
      recover_password: 我忘了密码，登录不了。
      reset_2fa: 我的手机丢了，需要重置双重验证。
      status_service_added: 我觉得我的账户里多了一项我从没要过的服务。
      status_service_removed: 我觉得我要用的一项服务从账户里被移除了。
      status_shipping_question: 我的账户包含免费国际配送吗？
      status_credit_missing: 我账户里的一些余额不见了。
      manage_change_address: 我搬家了，想更改账户里的地址。
      manage_change_name: 我想更改账户里的姓名。
      manage_change_phone: 我想更改账户里的电话号码。
      manage_payment_method: 我想更改账户的默认付款方式。
      status_mystery_fee: 我的订单上有一笔我不清楚的费用。
      status_delivery_time: 我的配送被安排在上午，可我要的是晚上。
      status_payment_method: 我的订单用错了付款方式，我想改一下。
      status_quantity: 确认邮件上显示两件商品，可我只订了一件。
      manage_upgrade: 我想把订单升级为次日达。
      manage_downgrade: 为了省钱，我想把订单改成下周送达的慢速配送。
      manage_create: 我想在已下的订单里再加一件商品。
      manage_cancel: 我不小心订了两件，想取消其中一件。
      refund_initiate: 我买了东西后改主意了，想申请退款。
      refund_update: 我已经有一笔退款在处理，想再加一件商品进去。
      refund_status: 我想知道我的退款进展如何。
      return_stain: 我买的商品有污渍，想退货。
      return_color: 我买的商品颜色不对，想退货。
      return_size: 我买的商品尺码不对，想退货。
      bad_price_competitor: 同样的东西，别家店卖得比你们收我的便宜。
      bad_price_yesterday: 你们收我的价格比昨天高。
      out_of_stock_general: 你们店里我看的东西几乎都缺货。
      out_of_stock_one_item: 我想要的那一件商品缺货了。
      promo_code_invalid: 我两天前拿到一个优惠码，网站却说无效。
      promo_code_out_of_date: 我几周前拿到一个优惠码，网站说已经过期了。
      mistimed_billing_already_returned: 我退了一件商品，可它还在我的账单上。
      mistimed_billing_never_bought: 有一样我从没买过的东西被收了费。
      status: 一封关于我包裹的邮件看起来不对。我的订单还和下单时一样吗？
      manage: 我把配送信息填错了，需要更改。
      missing: 我的包裹一直没到。
      cost: 运费太贵了，我希望免掉或者退给我。
      boots: 我想问一下你们的靴子。
      shirt: 我想问一下你们的一款衬衫。
      jeans: 我想问一下你们的牛仔裤。
      jacket: 我想问一下你们的一款夹克。
      pricing: 我有一个关于价格的一般问题。
      membership: 我有一个关于会员的一般问题。
      timing: 我有一个关于日期和时间的一般问题。
      policy: 我有一个关于你们政策的一般问题。
      status_active: 我的订阅还有效吗？
      status_due_amount: 我的订阅还欠多少钱？
      status_due_date: 我下一次订阅费什么时候到期？
      manage_pay_bill: 我想支付订阅账单。
      manage_extension: 我现在付不了订阅费，可以延期吗？
      manage_dispute_bill: 我的订阅账单不对，我觉得多收钱了。
      credit_card:
        opening: 你们的网站总是拒绝我的信用卡。
        reminder: 还是不行。
      shopping_cart:
        opening: 我添加商品后，购物车不更新。
        reminder: 还是不行。
      search_results:
        opening: 不管我输入什么，你们网站都搜不到东西。
        reminder: 还是不行。
      slow_speed:
        opening: 你们的网站慢得没法用。
        reminder: 还是不行。
