# Model-written.
translations:
  hi:
    facts:
      customer_name:
        label: पूरा नाम
        asked_as: [नाम]
        say: मेरा नाम {value} है।
      account_id:
        label: खाता आईडी
        asked_as: [अकाउंट आईडी, खाता संख्या, खाता नंबर, अकाउंट नंबर, खाता id, अकाउंट id, खाते की आईडी]
        say: मेरी खाता आईडी {value} है।
      order_id:
        label: ऑर्डर आईडी
        asked_as: [ऑर्डर नंबर, ऑर्डर संख्या, ऑर्डर id, आर्डर आईडी]
        say: मेरी ऑर्डर आईडी {value} है।
      username:
        label: यूज़रनेम
        asked_as: [उपयोगकर्ता नाम, यूज़र नेम, यूज़र नाम]
        say: मेरा यूज़रनेम {value} है।
      email:
        label: ईमेल पता
        asked_as: [ईमेल, ई-मेल]
        say: मेरा ईमेल पता {value} है।
      has_email:
        label: ईमेल याद है
        say:
          'yes': मुझे याद है कि मैंने किस ईमेल से खाता बनाया था।
          'no': मुझे याद नहीं कि मैंने किस ईमेल से खाता बनाया था।
      zip_code:
        label: ज़िप कोड
        asked_as: [पिन कोड, पोस्टल कोड, डाक कोड]
        say: मेरा ज़िप कोड {value} है।
      phone:
        label: फ़ोन नंबर
        asked_as: [फ़ोन, मोबाइल, संपर्क नंबर]
        say: मेरा फ़ोन नंबर {value} है।
      pin:
        label: पिन
        say: मेरा पिन {value} है।
      password:
        label: पासवर्ड
        say: मेरा पासवर्ड {value} है।
      security_answer:
        label: सुरक्षा प्रश्न का उत्तर
        asked_as: [सुरक्षा प्रश्न, सुरक्षा सवाल]
      address:
        label: पूरा पता
        asked_as: [पता, पते, एड्रेस]
        say: मेरा पता {value} है।
      member_level:
        label: सदस्यता स्तर
        asked_as: [सदस्यता, मेंबरशिप, स्तर, सदस्य]
        say: मेरा सदस्यता स्तर {value} है।
      product:
        label: उत्पाद
        asked_as: [सामान, आइटम, प्रोडक्ट, ब्रांड, वस्तु]
        say: उत्पाद {value} है।
      shipping_status:
        label: शिपिंग स्थिति
        asked_as: [स्थिति, स्टेटस, शिप हो, भेजा जा चुका]
        say: शिपिंग स्थिति "{value}" दिख रही है।
      days_since_purchase:
        label: ख़रीद के बाद बीते दिन
        asked_as: [तारीख, तिथि, कब, कितने दिन, दिनों, महीने]
        say: मैंने इसे {value} दिन पहले ख़रीदा था।
      receipt:
        label: रसीद
        asked_as: [बिल, ख़रीद का प्रमाण]
        say:
          'yes': मेरे पास रसीद है।
          'no': मेरे पास रसीद नहीं है।
      packaging:
        label: मूल पैकेजिंग
        asked_as: [पैकेजिंग, पैकिंग, डिब्ब]
        say:
          'yes': यह अभी भी मूल पैकेजिंग में है।
          'no': मूल पैकेजिंग अब मेरे पास नहीं है।
      return_method:
        label: वापसी का तरीका
        asked_as: [तरीका, तरीके, कैसे, विधि]
        say: वापसी के लिए मेरा विकल्प "{value}" है।
      refund_method:
        label: रिफ़ंड का तरीका
        asked_as: [तरीका, तरीके, कैसे, विधि]
        say: रिफ़ंड के लिए मेरा विकल्प "{value}" है।
      amount:
        label: राशि
        asked_as: [रकम, कितना, कितनी, कितने पैसे]
        say: राशि {value} डॉलर है।
      knows_amount:
        label: राशि पता है
        say:
          'yes': मुझे पता है कि कितनी राशि है।
          'no': मुझे राशि नहीं पता।
      item_price:
        label: उत्पाद की कीमत
        asked_as: [कीमत, मूल्य, दाम, राशि]
        say: उत्पाद की कीमत {value} डॉलर थी।
      earlier_refund:
        label: पिछला रिफ़ंड
        asked_as: [पिछल, पहले के, राशि]
        say: मेरा पिछला रिफ़ंड {value} डॉलर का था।
      refund_complaint:
        label: आपत्ति
        asked_as: [संतुष्ट]
        say:
          none: मुझे यह सब ठीक लगता है।
          status: मैं स्थिति से खुश नहीं हूँ, रिफ़ंड में बहुत देर हो रही है।
          method: स्थिति ठीक है, पर मुझे रिफ़ंड का तरीका बदलवाना है।
      heard_from:
        label: जानकारी का स्रोत
        asked_as: [पता चला, स्रोत, कहाँ से, सुना]
        say:
          email: मैंने यह एक ईमेल में पढ़ा।
          spouse: मेरे जीवनसाथी ने मुझे बताया।
          news: मैंने यह समाचार में देखा।
      credit_source:
        label: क्रेडिट का स्रोत
        asked_as: [स्रोत, कहाँ से, कैसे मिला]
      new_street:
        label: नया पता
        asked_as: [नए पते]
      new_name:
        label: नया नाम
        asked_as: [नए नाम]
      new_phone:
        label: नया फ़ोन नंबर
        asked_as: [नया नंबर, नए नंबर, नया मोबाइल]
      payment_method:
        label: मौजूदा भुगतान विधि
        asked_as: [भुगतान विधि, भुगतान का तरीका, पेमेंट]
      new_payment_method:
        label: नई भुगतान विधि
        asked_as: [नया भुगतान, नया तरीका, नई पेमेंट, कौन सी भुगतान]
      still_wants_change:
        label: बदलाव अब भी चाहिए
        asked_as: [फिर भी, अब भी, भविष्य]
        say:
          'yes': मुझे बदलाव चाहिए, भले ही वह सिर्फ़ आगे के ऑर्डर पर लागू हो।
          'no': अगर यह सिर्फ़ आगे के ऑर्डर पर लागू होगा, तो रहने दीजिए।
      satisfied:
        label: संतुष्टि
        asked_as: [संतुष्ट]
        say:
          'yes': ठीक है, मैं इससे संतुष्ट हूँ।
          'no': मैं अब भी संतुष्ट नहीं हूँ। इतना काफ़ी नहीं है।
      days_waited:
        label: इंतज़ार के दिन
        asked_as: [कितने दिन, कब से, इंतज़ार, प्रतीक्षा, कितने समय]
        say: मुझे इंतज़ार करते हुए {value} दिन हो गए हैं।
      days_late:
        label: देरी के दिन
        asked_as: [देर, कितने दिन, विलंब, लेट]
        say: मेरे भुगतान में {value} दिन की देरी है।
      wants_manager:
        label: मैनेजर से बात की इच्छा
        asked_as: [मैनेजर, प्रबंधक]
        say:
          'yes': अगर आप मोहलत नहीं दे सकते, तो मुझे मैनेजर से बात करनी है।
          'no': मुझे मैनेजर की ज़रूरत नहीं। आपका जवाब मंज़ूर है।
      already_paid:
        label: बिल का भुगतान हो चुका
        asked_as: [भुगतान, चुका]
        say:
          'yes': मैंने बिल का भुगतान कर दिया है।
          'no': मैंने अभी बिल का भुगतान नहीं किया है।
      wants_to_pay:
        label: अभी भुगतान की इच्छा
        asked_as: [भुगतान]
        say:
          'yes': मुझे पूरी बकाया राशि अभी चुकानी है।
          'no': मुझे आज कोई भुगतान नहीं करना।
      wanted_fix:
        label: ज़रूरी सुधार
        asked_as: [सुधार, बदल, ठीक कर]
        say: 'अगर ऑर्डर में गड़बड़ है, तो मुझे यह चाहिए: "{value}"।'
      wanted_change:
        label: बदलाव का प्रकार
        asked_as: [बदल]
        say: 'मुझे यह चाहिए: "{value}"।'
      card_number:
        label: कार्ड नंबर
        asked_as: [कार्ड संख्या, कार्ड का नंबर, कार्ड का विवरण]
      card_expiry:
        label: कार्ड की समाप्ति तिथि
        asked_as: [समाप्ति, एक्सपायरी, कार्ड का विवरण]
      boots_question:
        say:
          paint_stain: इन पर से पेंट कैसे हटाऊँ?
          width: ये कितने चौड़े हैं?
          gum: तले से च्युइंग गम कैसे हटाऊँ?
          wearing_in: पहनकर आरामदायक होने में इन्हें कितना समय लगता है?
          waterproof: क्या ये वॉटरप्रूफ़ हैं?
          lace_color: फ़ीते किस रंग के हैं?
          size_in_stock: मेरा साइज़ फिर स्टॉक में कब आएगा?
          warranty: क्या इन पर वारंटी है?
      shirt_question:
        say:
          stain: दाग कैसे हटाऊँ?
          washing: इसे कैसे धोना चाहिए?
          sleeve_length: आस्तीनें कितनी लंबी हैं?
          collar_width: कॉलर कितना चौड़ा है?
          shrinking: क्या यह सिकुड़ती है?
          size_in_stock: क्या मीडियम साइज़ स्टॉक में है?
          button_color: बटन भूरे हैं या काले?
          material: यह किस कपड़े की बनी है?
      jeans_question:
        say:
          grass_stain: घास का दाग कैसे हटाऊँ?
          washing: इसे कितनी बार धोना चाहिए?
          leg_length: टाँगों की लंबाई कितनी है?
          tailoring_cost: दर्ज़ी से फ़िटिंग कराने का खर्च कितना है?
          shrinking: क्या यह सिकुड़ती है?
          color: यह गहरी नीली है या काली?
          other_sizes: क्या यह बड़े साइज़ में मिलती है?
          ripped_design: क्या फटी हुई डिज़ाइन मिलती है?
      jacket_question:
        say:
          wine_stain: वाइन का दाग कैसे हटाऊँ?
          washing: क्या इसे मशीन में धो सकते हैं?
          sleeve_length: आस्तीनें कितनी लंबी हैं?
          hood: हुड कैसे अलग करूँ?
          shrinking: क्या यह सिकुड़ती है?
          in_stock: क्या यह स्टॉक में है?
          material: यह किस कपड़े की बनी है?
          warmth: क्या यह सर्दियों के लिए काफ़ी गर्म है?
      pricing_question:
        say:
          gift_wrapping: गिफ़्ट रैपिंग का दाम क्या है?
          name_stitching: मेरा नाम कढ़वाने का दाम क्या है?
          overnight_shipping: अगले दिन की डिलीवरी का दाम क्या है?
          free_shipping: मुफ़्त शिपिंग के लिए कितने की ख़रीदारी करनी होगी?
      membership_question:
        say:
          levels: कौन-कौन से स्तर हैं?
          qualifying: प्रीमियम स्तर कैसे मिलता है?
          benefits: इसके क्या फ़ायदे हैं?
          duration: यह कितने समय तक चलती है?
      timing_question:
        say:
          spring_collection: वसंत का कलेक्शन कब आएगा?
          store_opening: स्थानीय स्टोर कब खुलता है?
          annual_sale: सालाना सेल कब शुरू होती है?
          promo_expiry: प्रोमो कोड कब समाप्त होते हैं?
      policy_question:
        say:
          cancel_subscription: सब्सक्रिप्शन रद्द करने के नियम क्या हैं?
          late_payment: सब्सक्रिप्शन के भुगतान में देर हो तो क्या होता है?
          refunds: आपकी रिफ़ंड नीति क्या है?
          returns: आपकी सामान वापसी की नीति क्या है?
    words:
      gold: गोल्ड
      silver: सिल्वर
      bronze: ब्रॉन्ज़
      guest: गेस्ट
      order received: ऑर्डर प्राप्त
      in transit: रास्ते में
      out for delivery: डिलीवरी के लिए निकला
      delivered: डिलीवर हो गया
      by mail: डाक से
      in store: स्टोर में
      drop off center: ड्रॉप-ऑफ़ केंद्र
      gift card: गिफ़्ट कार्ड
      add value: खाते में बैलेंस
      paper check: कागज़ी चेक
      credit card: क्रेडिट कार्ड
      debit card: डेबिट कार्ड
      paypal: PayPal
      subscription refund: सब्सक्रिप्शन रिफ़ंड
      previous purchase: पिछली ख़रीद
      promotional package: प्रमोशनल पैकेज
      change date: तारीख बदलना
      change address: पता बदलना
      change item: उत्पाद बदलना
      change price: कीमत बदलना
      change order: ऑर्डर बदलना
      change method: तरीका बदलना
      remove service: सेवा हटाना
      add service: सेवा जोड़ना
      tomorrow: कल
      next week: अगले हफ़्ते
      give credit: क्रेडिट देना
      waive fee: शुल्क माफ़ करना
      renew subscription: सब्सक्रिप्शन का नवीनीकरण
      extend subscription: सब्सक्रिप्शन की मोहलत
      manager: मैनेजर
      website team: वेबसाइट टीम
      purchasing department: ख़रीद विभाग
      troubleshoot: समस्या निवारण
      email: ईमेल
      spouse: जीवनसाथी
      news: समाचार
    replies:
      enter-details: 'मैंने आपके लिए यह दर्ज कर दिया है: {values}।'
      offer-refund: मैंने आपको {values} डॉलर रिफ़ंड कर दिए हैं।
      make-purchase: 'मैंने आपके लिए ऑर्डर कर दिया है: {values}।'
      update-order: 'मैंने आपका ऑर्डर अपडेट कर दिया है: {values}।'
      update-account: 'मैंने आपका खाता अपडेट कर दिया है: {values}।'
      notify-team: 'मैंने यह बात आगे भेज दी है: {values}।'
      promo-code: मैंने आपके लिए प्रोमो कोड जारी कर दिया है। {values}
      make-password: 'मैंने इसके आधार पर आपका नया पासवर्ड बना दिया है: {values}।'
    policies:
      recover_username: मुझे अपना यूज़रनेम याद नहीं है।
      recover_password: मुझे अपना पासवर्ड याद नहीं है और साइन इन नहीं हो रहा।
      reset_2fa: मेरा फ़ोन खो गया है, इसलिए मुझे टू-फ़ैक्टर ऑथेंटिकेशन रीसेट कराना है।
      status_service_added: लगता है मेरे खाते में ऐसी सेवा जोड़ दी गई है जो मैंने कभी नहीं माँगी।
      status_service_removed: लगता है मेरे काम की एक सेवा मेरे खाते से हटा दी गई है।
      status_shipping_question: क्या मेरे खाते में मुफ़्त अंतरराष्ट्रीय शिपिंग शामिल है?
      status_credit_missing: मेरे खाते से कुछ स्टोर क्रेडिट गायब हो गया है।
      manage_change_address: मैंने घर बदल लिया है और मुझे खाते का पता बदलना है।
      manage_change_name: मुझे अपने खाते का नाम बदलना है।
      manage_change_phone: मुझे अपने खाते का फ़ोन नंबर बदलना है।
      manage_payment_method: मुझे अपने खाते की डिफ़ॉल्ट भुगतान विधि बदलनी है।
      status_mystery_fee: मेरे ऑर्डर पर एक ऐसा शुल्क है जो मुझे समझ नहीं आ रहा।
      status_delivery_time: मेरी डिलीवरी सुबह की रखी गई है, जबकि मैंने शाम की माँगी थी।
      status_payment_method: मेरे ऑर्डर पर गलत भुगतान विधि लग गई है, और मुझे उसे बदलना है।
      status_quantity: पुष्टि वाले ईमेल में दो चीज़ें दिख रही हैं, जबकि मैंने एक ही मँगाई थी।
      manage_upgrade: मुझे अपना ऑर्डर अगले दिन की डिलीवरी में अपग्रेड करना है।
      manage_downgrade: पैसे बचाने के लिए मुझे अपना ऑर्डर अगले हफ़्ते वाली धीमी डिलीवरी में बदलना है।
      manage_create: मुझे पहले से किए हुए ऑर्डर में एक और चीज़ जोड़नी है।
      manage_cancel: मैंने गलती से दो मँगा लिए, और एक रद्द करना है।
      refund_initiate: एक ख़रीद को लेकर मेरा मन बदल गया है और मुझे रिफ़ंड चाहिए।
      refund_update: मेरा एक रिफ़ंड पहले से चल रहा है, और मुझे उसमें एक और चीज़ जोड़नी है।
      refund_status: मुझे जानना है कि मेरा रिफ़ंड कहाँ तक पहुँचा।
      return_stain: मेरी ख़रीदी हुई चीज़ पर दाग है, और मुझे उसे लौटाना है।
      return_color: मेरी ख़रीदी हुई चीज़ का रंग गलत है, और मुझे उसे लौटाना है।
      return_size: मेरी ख़रीदी हुई चीज़ का साइज़ गलत है, और मुझे उसे लौटाना है।
      bad_price_competitor: दूसरी दुकान यही चीज़ आपसे कम दाम में बेच रही है।
      bad_price_yesterday: मुझसे लिया गया दाम कल के दाम से ज़्यादा है।
      out_of_stock_general: आपकी दुकान में जो भी देखूँ, लगभग सब स्टॉक से बाहर है।
      out_of_stock_one_item: जो एक चीज़ मुझे चाहिए, वह स्टॉक में नहीं है।
      promo_code_invalid: मुझे दो दिन पहले प्रोमो कोड मिला था, और साइट उसे अमान्य बता रही है।
      promo_code_out_of_date: मुझे कुछ हफ़्ते पहले प्रोमो कोड मिला था, और साइट कहती है कि उसकी अवधि खत्म हो गई।
      mistimed_billing_already_returned: मैंने एक चीज़ लौटा दी थी, पर वह अब भी मेरे बिल में है।
      mistimed_billing_never_bought: मुझसे ऐसी चीज़ का पैसा लिया गया है जो मैंने कभी नहीं ख़रीदी।
      status: मेरी शिपमेंट के बारे में एक ईमेल गलत लगा। क्या मेरा ऑर्डर अब भी वैसा ही है जैसा मैंने किया था?
      manage: शिपमेंट के विवरण में मुझसे गलती हो गई और मुझे उसे बदलना है।
      missing: मेरा पैकेज आया ही नहीं।
      cost: शिपिंग शुल्क बहुत ज़्यादा है। इसे माफ़ कीजिए या लौटा दीजिए।
      boots: आपके बूट्स के बारे में मेरा एक सवाल है।
      shirt: आपकी एक शर्ट के बारे में मेरा एक सवाल है।
      jeans: आपकी जींस के बारे में मेरा एक सवाल है।
      jacket: आपकी एक जैकेट के बारे में मेरा एक सवाल है।
      pricing: आपकी कीमतों के बारे में मेरा एक सामान्य सवाल है।
      membership: सदस्यता के बारे में मेरा एक सामान्य सवाल है।
      timing: तारीखों और समय के बारे में मेरा एक सामान्य सवाल है।
      policy: आपकी नीतियों के बारे में मेरा एक सामान्य सवाल है।
      status_active: क्या मेरा सब्सक्रिप्शन अब भी चालू है?
      status_due_amount: मेरे सब्सक्रिप्शन पर कितना बकाया है?
      status_due_date: मेरे सब्सक्रिप्शन का अगला भुगतान कब देना है?
      manage_pay_bill: मुझे अपने सब्सक्रिप्शन का बिल भरना है।
      manage_extension: अभी मुझसे सब्सक्रिप्शन का भुगतान नहीं हो पाएगा। क्या मोहलत मिल सकती है?
      manage_dispute_bill: मेरे सब्सक्रिप्शन का बिल गलत है। लगता है मुझसे ज़्यादा पैसे लिए गए हैं।
      credit_card:
        opening: आपकी साइट मेरा क्रेडिट कार्ड बार-बार अस्वीकार कर रही है।
        reminder: यह अब भी काम नहीं कर रहा।
      shopping_cart:
        opening: कुछ जोड़ने पर मेरा कार्ट अपडेट नहीं होता।
        reminder: यह अब भी काम नहीं कर रहा।
      search_results:
        opening: कुछ भी लिखूँ, आपकी साइट की खोज में कुछ नहीं मिलता।
        reminder: यह अब भी काम नहीं कर रहा।
      slow_speed:
        opening: आपकी वेबसाइट इतनी धीमी है कि इस्तेमाल नहीं हो पा रही।
        reminder: यह अब भी काम नहीं कर रहा।
