# Model-written.
translations:
  ar:
    facts:
      customer_name:
        label: الاسم الكامل
        asked_as: [اسمك, الاسم]
        say: اسمي {value}.
      account_id:
        label: معرّف الحساب
        asked_as: [رقم الحساب, رقم حسابك, معرف حسابك]
        say: معرّف حسابي هو {value}.
      order_id:
        label: رقم الطلب
        asked_as: [معرف الطلب, رقم طلبك, معرف طلبك, رقم الطلبية]
        say: رقم طلبي هو {value}.
      username:
        label: اسم المستخدم
        say: اسم المستخدم هو {value}.
      email:
        label: البريد الإلكتروني
        asked_as: [بريدك, إيميل, عنوان البريد الإلكتروني, عنوان بريدك]
        say: بريدي الإلكتروني هو {value}.
      has_email:
        label: تذكّر البريد
        say:
          'yes': أعرف البريد الذي سجلت به.
          'no': لا أتذكر البريد الذي سجلت به.
      zip_code:
        label: الرمز البريدي
        asked_as: [رمزك البريدي]
      phone:
        label: رقم الهاتف
        asked_as: [هاتف, جوال]
        say: رقم هاتفي هو {value}.
      pin:
        label: الرقم السري
        asked_as: [رمز pin, رقم التعريف الشخصي, رقمك السري]
      password:
        label: كلمة المرور
        asked_as: [كلمة السر, كلمة مرورك]
      security_answer:
        label: جواب سؤال الأمان
        asked_as: [سؤال الأمان, السؤال الأمني, السؤال السري]
      address:
        label: العنوان الكامل
        asked_as: [عنوان]
        say: عنواني هو {value}.
      member_level:
        label: مستوى العضوية
        asked_as: [عضوي, مستوى, فئة]
        say: مستوى عضويتي هو {value}.
      product:
        label: المنتج
        asked_as: [منتج, سلعة, العلامة التجارية, القطعة]
        say: المنتج هو {value}.
      shipping_status:
        label: حالة الشحن
        asked_as: [حالة, تم شحن, شحنت, تتبع]
        say: حالة الشحن هي «{value}».
      days_since_purchase:
        label: عدد الأيام منذ الشراء
        asked_as: [تاريخ, متى, كم يوم, منذ كم, يوما, أشهر]
        say: اشتريته قبل {value} من الأيام.
      receipt:
        label: الإيصال
        asked_as: [إيصال, فاتورة, إثبات الشراء]
        say:
          'yes': لدي الإيصال.
          'no': ليس لدي الإيصال.
      packaging:
        label: العبوة الأصلية
        asked_as: [عبو, تغليف, غلاف, علبة]
        say:
          'yes': ما زال في العبوة الأصلية.
          'no': لم تعد لدي العبوة الأصلية.
      return_method:
        label: طريقة الإرجاع
        asked_as: [طريقة, كيف تود, كيف تريد, كيف ترغب, كيف تفضل]
        say: للإرجاع أختار «{value}».
      refund_method:
        label: طريقة الاسترداد
        asked_as: [طريقة, كيف تود, كيف تريد, كيف ترغب, كيف تفضل]
        say: للاسترداد أختار «{value}».
      amount:
        label: المبلغ
        asked_as: [مبلغ, قيمة]
        say: المبلغ هو {value} دولار.
      knows_amount:
        label: معرفة المبلغ
        say:
          'yes': أعرف كم هو.
          'no': لا أعرف المبلغ.
      item_price:
        label: سعر المنتج
        asked_as: [سعر, ثمن, تكلفة, مبلغ]
        say: سعر المنتج {value} دولار.
      earlier_refund:
        label: الاسترداد السابق
        asked_as: [السابق, مبلغ]
        say: كان استردادي السابق {value} دولار.
      refund_complaint:
        label: الاعتراض
        asked_as: [راض]
        say:
          none: كل ذلك يناسبني.
          status: الحالة لا تعجبني، فالاسترداد تأخر كثيرًا.
          method: الحالة مناسبة، لكني أريد تغيير طريقة الاسترداد.
      heard_from:
        label: مصدر المعلومة
        asked_as: [مصدر, علمت, عرفت, سمعت, لاحظت]
        say:
          email: قرأت ذلك في بريد إلكتروني.
          spouse: أخبرني شريك حياتي.
          news: رأيت ذلك في الأخبار.
      credit_source:
        label: مصدر الرصيد
        asked_as: [مصدر, من أين, كيف حصلت]
      new_street:
        label: العنوان الجديد
        asked_as: [عنوانك الجديد, الجديد]
      new_name:
        label: الاسم الجديد
        asked_as: [اسمك الجديد, الجديد]
      new_phone:
        label: رقم الهاتف الجديد
        asked_as: [الرقم الجديد, الجديد]
      payment_method:
        label: طريقة الدفع الحالية
        asked_as: [طريقة الدفع, وسيلة الدفع]
      new_payment_method:
        label: طريقة الدفع الجديدة
        asked_as: [الجديدة, بدلا, أي طريقة]
      still_wants_change:
        label: الرغبة في التغيير
        asked_as: [ما زلت, لا تزال, المستقبلية, القادمة]
        say:
          'yes': أريد التغيير حتى لو كان للطلبات القادمة فقط.
          'no': إن كان للطلبات القادمة فقط فاتركه كما هو.
      satisfied:
        label: الرضا
        asked_as: [راض, يرضيك]
        say:
          'yes': حسنًا، هذا يرضيني.
          'no': هذا لا يرضيني بعد. إنه غير كافٍ.
      days_waited:
        label: عدد أيام الانتظار
        asked_as: [كم يوم, منذ متى, تنتظر, انتظار, انتظرت, المدة]
        say: أنتظر منذ {value} من الأيام.
      days_late:
        label: عدد أيام التأخير
        asked_as: [تأخير, تأخر, كم يوم, استحقاق]
        say: دفعتي متأخرة {value} من الأيام.
      wants_manager:
        label: الرغبة في التحدث إلى مدير
        asked_as: [مدير, مشرف, تصعيد]
        say:
          'yes': إن لم تستطع التمديد فأريد التحدث إلى مدير.
          'no': لا أحتاج إلى مدير. أقبل ردك.
      already_paid:
        label: سداد الفاتورة
        asked_as: [دفعت, سددت, تم دفع, بدفع, بسداد]
        say:
          'yes': لقد دفعت الفاتورة.
          'no': لم أدفع الفاتورة بعد.
      wants_to_pay:
        label: الرغبة في الدفع الآن
        asked_as: [دفع, سداد]
        say:
          'yes': أود دفع كامل المبلغ المستحق الآن.
          'no': لا أريد دفع شيء اليوم.
      wanted_fix:
        label: التصحيح المطلوب
        asked_as: [تصحيح, تغيير, تعديل, إصلاح]
        say: إن كان في الطلب خطأ فما أحتاجه هو «{value}».
      wanted_change:
        label: نوع التغيير
        asked_as: [تغيير, تعديل]
        say: ما أحتاجه هو «{value}».
      card_number:
        label: رقم البطاقة
        asked_as: [رقم بطاقت, رقم بطاقة, بيانات البطاقة, بيانات بطاقتك]
      card_expiry:
        label: تاريخ انتهاء البطاقة
        asked_as: [انتهاء, صلاحي, بيانات البطاقة, بيانات بطاقتك]
      boots_question:
        say:
          paint_stain: كيف أزيل الطلاء عنها؟
          width: كم عرضها؟
          gum: كيف أزيل العلكة عن النعل؟
          wearing_in: كم تحتاج من الوقت حتى تلين؟
          waterproof: هل هي مقاومة للماء؟
          lace_color: ما لون الأربطة؟
          size_in_stock: متى يتوفر مقاسي من جديد؟
          warranty: هل عليها ضمان؟
      shirt_question:
        say:
          stain: كيف أزيل بقعة عنه؟
          washing: كيف أغسله؟
          sleeve_length: كم طول الأكمام؟
          collar_width: كم عرض الياقة؟
          shrinking: هل ينكمش؟
          size_in_stock: هل المقاس المتوسط متوفر؟
          button_color: هل الأزرار بنية أم سوداء؟
          material: مم هو مصنوع؟
      jeans_question:
        say:
          grass_stain: كيف أزيل بقعة عشب؟
          washing: كم مرة ينبغي أن أغسله؟
          leg_length: كم طول الساق؟
          tailoring_cost: كم يكلف تعديله عند الخياط؟
          shrinking: هل ينكمش؟
          color: هل هو أزرق داكن أم أسود؟
          other_sizes: هل يتوفر بمقاس أكبر؟
          ripped_design: هل يوجد تصميم ممزق؟
      jacket_question:
        say:
          wine_stain: كيف أزيل بقعة نبيذ؟
          washing: هل يمكن غسلها في الغسالة؟
          sleeve_length: كم طول الأكمام؟
          hood: كيف أفصل غطاء الرأس؟
          shrinking: هل تنكمش؟
          in_stock: هل هي متوفرة؟
          material: مم هي مصنوعة؟
          warmth: هل هي دافئة بما يكفي للشتاء؟
      pricing_question:
        say:
          gift_wrapping: كم يكلف تغليف الهدايا؟
          name_stitching: كم يكلف تطريز اسمي؟
          overnight_shipping: كم يكلف الشحن لليوم التالي؟
          free_shipping: كم يجب أن أنفق لأحصل على شحن مجاني؟
      membership_question:
        say:
          levels: ما المستويات الموجودة؟
          qualifying: كيف أتأهل لمستوى مميز؟
          benefits: ما المزايا؟
          duration: كم تدوم؟
      timing_question:
        say:
          spring_collection: متى تصدر تشكيلة الربيع؟
          store_opening: متى يفتح المتجر المحلي؟
          annual_sale: متى تبدأ التخفيضات السنوية؟
          promo_expiry: متى تنتهي صلاحية رموز الخصم؟
      policy_question:
        say:
          cancel_subscription: ما قواعد إلغاء الاشتراك؟
          late_payment: ماذا يحدث إن تأخرت دفعة الاشتراك؟
          refunds: ما سياستكم في استرداد المال؟
          returns: ما سياستكم في إرجاع المنتجات؟
    words:
      gold: ذهبي
      silver: فضي
      bronze: برونزي
      guest: ضيف
      order received: تم استلام الطلب
      in transit: في الطريق
      out for delivery: خرج للتوصيل
      delivered: تم التسليم
      by mail: بالبريد
      in store: في المتجر
      drop off center: مركز التسليم
      gift card: بطاقة هدية
      add value: رصيد في الحساب
      paper check: شيك ورقي
      credit card: بطاقة ائتمان
      debit card: بطاقة خصم
      paypal: PayPal
      subscription refund: استرداد اشتراك
      previous purchase: شراء سابق
      promotional package: باقة ترويجية
      change date: تغيير التاريخ
      change address: تغيير العنوان
      change item: تغيير المنتج
      change price: تغيير السعر
      change order: تغيير الطلب
      change method: تغيير الطريقة
      remove service: إزالة الخدمة
      add service: إضافة الخدمة
      tomorrow: غدًا
      next week: الأسبوع القادم
      give credit: منح رصيد
      waive fee: الإعفاء من الرسوم
      renew subscription: تجديد الاشتراك
      extend subscription: تمديد الاشتراك
      manager: المدير
      website team: فريق الموقع
      purchasing department: قسم المشتريات
      troubleshoot: استكشاف الأعطال
      email: بريد إلكتروني
      spouse: شريك حياتي
      news: الأخبار
    replies:
      enter-details: 'أدخلت لك ما يلي: {values}.'
      offer-refund: أعدت إليك {values} دولار.
      make-purchase: 'قدمت لك طلب شراء: {values}.'
      update-order: 'حدّثت طلبك: {values}.'
      update-account: 'حدّثت حسابك: {values}.'
      notify-team: 'أحلت الأمر إلى: {values}.'
      promo-code: أصدرت لك رمز خصم. {values}
      make-password: 'أنشأت لك كلمة مرور جديدة باستخدام: {values}.'
    policies:
      recover_username: لا أتذكر اسم المستخدم الخاص بي.
      recover_password: نسيت كلمة المرور ولا أستطيع تسجيل الدخول.
      reset_2fa: فقدت هاتفي، لذا أحتاج إلى إعادة ضبط المصادقة الثنائية.
      status_service_added: أظن أن خدمة لم أطلبها قط أضيفت إلى حسابي.
      status_service_removed: أظن أن خدمة أعتمد عليها أزيلت من حسابي.
      status_shipping_question: هل يشمل حسابي الشحن الدولي المجاني؟
      status_credit_missing: اختفى بعض الرصيد من حسابي.
      manage_change_address: انتقلت إلى سكن جديد وأريد تغيير العنوان في حسابي.
      manage_change_name: أريد تغيير الاسم في حسابي.
      manage_change_phone: أريد تغيير رقم الهاتف في حسابي.
      manage_payment_method: أريد تغيير طريقة الدفع الافتراضية في حسابي.
      status_mystery_fee: في طلبي رسوم لا أعرفها.
      status_delivery_time: موعد التوصيل محدد في الصباح، لكني طلبته في المساء.
      status_payment_method: سُجل طلبي على طريقة دفع خاطئة وأريد تغيير ذلك.
      status_quantity: رسالة التأكيد تظهر قطعتين، لكني طلبت واحدة فقط.
      manage_upgrade: أود ترقية طلبي إلى الشحن لليوم التالي.
      manage_downgrade: أود تحويل طلبي إلى توصيل أبطأ في الأسبوع القادم لتوفير المال.
      manage_create: أود إضافة منتج آخر إلى طلب قدمته من قبل.
      manage_cancel: طلبت قطعتين بالخطأ وأريد إلغاء إحداهما.
      refund_initiate: غيرت رأيي في عملية شراء وأود استرداد المال.
      refund_update: لدي استرداد قيد التنفيذ وأريد إضافة منتج آخر إليه.
      refund_status: أود معرفة أين وصل استرداد مالي.
      return_stain: المنتج الذي اشتريته عليه بقعة وأريد إرجاعه.
      return_color: المنتج الذي اشتريته لونه خاطئ وأريد إرجاعه.
      return_size: المنتج الذي اشتريته مقاسه خاطئ وأريد إرجاعه.
      bad_price_competitor: متجر آخر يبيع الشيء نفسه بأقل مما أخذتم مني.
      bad_price_yesterday: السعر الذي دفعته أعلى مما كان بالأمس.
      out_of_stock_general: كل ما أنظر إليه في متجركم تقريبًا غير متوفر.
      out_of_stock_one_item: المنتج الوحيد الذي أريده غير متوفر.
      promo_code_invalid: حصلت على رمز خصم قبل يومين، والموقع يقول إنه غير صالح.
      promo_code_out_of_date: حصلت على رمز خصم قبل أسابيع، والموقع يقول إن صلاحيته انتهت.
      mistimed_billing_already_returned: أرجعت منتجًا لكنه ما زال في فاتورتي.
      mistimed_billing_never_bought: حوسبت على شيء لم أشتره قط.
      status: وصلتني رسالة عن شحنتي بدت خاطئة. هل ما زال طلبي كما قدمته؟
      manage: أخطأت في تفاصيل شحنتي وأحتاج إلى تغييرها.
      missing: طردي لم يصل أبدًا.
      cost: رسوم الشحن مرتفعة جدًا، وأريد إعفائي منها أو ردها إلي.
      boots: لدي سؤال عن أحذيتكم الطويلة.
      shirt: لدي سؤال عن أحد قمصانكم.
      jeans: لدي سؤال عن بنطال الجينز لديكم.
      jacket: لدي سؤال عن إحدى ستراتكم.
      pricing: لدي سؤال عام عن أسعاركم.
      membership: لدي سؤال عام عن العضوية.
      timing: لدي سؤال عام عن المواعيد والأوقات.
      policy: لدي سؤال عام عن سياساتكم.
      status_active: هل ما زال اشتراكي فعالًا؟
      status_due_amount: كم المبلغ المستحق على اشتراكي؟
      status_due_date: متى تستحق الدفعة التالية من اشتراكي؟
      manage_pay_bill: أريد دفع فاتورة اشتراكي.
      manage_extension: لا أستطيع دفع اشتراكي الآن. هل يمكنني الحصول على مهلة؟
      manage_dispute_bill: فاتورة اشتراكي خاطئة. أظن أنني حوسبت بأكثر مما يجب.
      credit_card:
        opening: موقعكم يرفض بطاقتي الائتمانية باستمرار.
        reminder: ما زال لا يعمل.
      shopping_cart:
        opening: سلة التسوق لا تتحدث عندما أضيف شيئًا.
        reminder: ما زال لا يعمل.
      search_results:
        opening: البحث في موقعكم لا يجد شيئًا مهما كتبت.
        reminder: ما زال لا يعمل.
      slow_speed:
        opening: موقعكم بطيء لدرجة أنني لا أستطيع استخدامه.
        reminder: ما زال لا يعمل.
