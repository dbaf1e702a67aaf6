# Model-written.
translations:
  de:
    facts:
      customer_name:
        label: Vollständiger Name
        asked_as: [name, nachname, vorname, wie heißen sie, kontoinhaber]
        say: Mein Name ist {value}.
      account_id:
        label: Konto-ID
        asked_as: [kontonummer, kundennummer, account-id, kontokennung, kunden-id]
        say: Meine Konto-ID ist {value}.
      order_id:
        label: Bestellnummer
        asked_as: [bestell-id, auftragsnummer, bestellungs-id, nummer ihrer bestellung, nummer der bestellung]
        say: Meine Bestellnummer ist {value}.
      username:
        label: Benutzername
        asked_as: [nutzername, anmeldename]
        say: Mein Benutzername ist {value}.
      email:
        label: E-Mail-Adresse
        asked_as: [e-mail, mailadresse, emailadresse]
        say: Meine E-Mail-Adresse ist {value}.
      has_email:
        label: E-Mail-Adresse bekannt
        say:
          'yes': Ich weiß, mit welcher E-Mail ich mich angemeldet habe.
          'no': Ich weiß nicht mehr, mit welcher E-Mail ich mich angemeldet habe.
      zip_code:
        label: Postleitzahl
        asked_as: [plz]
        say: Meine Postleitzahl ist {value}.
      phone:
        label: Telefonnummer
        asked_as: [telefon, rufnummer, handy, rückrufnummer, erreichen]
        say: Meine Telefonnummer ist {value}.
      pin:
        label: PIN
        asked_as: [geheimzahl]
        say: Meine PIN ist {value}.
      password:
        label: Passwort
        asked_as: [kennwort]
        say: Mein Passwort ist {value}.
      security_answer:
        label: Antwort auf die Sicherheitsfrage
        asked_as: [sicherheitsfrage, sicherheitsantwort, mädchenname, geburtsname]
      address:
        label: Vollständige Adresse
        asked_as: [adresse, anschrift, lieferadresse, postanschrift, versandadresse]
        say: Meine Adresse ist {value}.
      member_level:
        label: Mitgliedsstufe
        asked_as: [mitglied, stufe, kundenstatus, treuestatus]
        say: Meine Mitgliedsstufe ist {value}.
      product:
        label: Artikel
        asked_as: [produkt, marke, ware]
        say: Es geht um den Artikel {value}.
      shipping_status:
        label: Versandstatus
        asked_as: [status, lieferstatus, versandt, versendet, verschickt, unterwegs, sendungsverfolgung]
        say: Der Versandstatus lautet „{value}“.
      days_since_purchase:
        label: Tage seit dem Kauf
        asked_as: [kaufdatum, datum, wann, wie lange, tage, monate]
        say: Ich habe es vor {value} Tagen gekauft.
      receipt:
        label: Kaufbeleg
        asked_as: [beleg, quittung, kassenbon, kassenzettel, rechnung, kaufnachweis]
        say:
          'yes': Ich habe den Kaufbeleg.
          'no': Ich habe den Kaufbeleg nicht.
      packaging:
        label: Originalverpackung
        asked_as: [verpackung, originalverpackt, verpackt, karton]
        say:
          'yes': Es ist noch in der Originalverpackung.
          'no': Ich habe die Originalverpackung nicht mehr.
      return_method:
        label: Rückgabeart
        asked_as: [wie möchten sie, rückgabemethode, methode, bevorzug, rücksendeart]
        say: Für die Rückgabe wähle ich „{value}“.
      refund_method:
        label: Erstattungsart
        asked_as: [wie möchten sie, erstattungsmethode, rückerstattungsmethode, methode, bevorzug]
        say: Für die Erstattung wähle ich „{value}“.
      amount:
        label: Betrag
        asked_as: [wie viel, wieviel, wie hoch, summe, erstattungsbetrag, höhe]
        say: Der Betrag ist {value} $.
      knows_amount:
        label: Betrag bekannt
        say:
          'yes': Ich weiß, wie viel es ist.
          'no': Ich kenne den Betrag nicht.
      item_price:
        label: Preis des Artikels
        asked_as: [preis, gekostet, kostet, wie viel, betrag, kaufpreis]
        say: Der Artikel hat {value} $ gekostet.
      earlier_refund:
        label: Bisherige Erstattung
        asked_as: [bisherig, vorherig, früher, betrag, erstattungsbetrag, wie hoch]
        say: Meine bisherige Erstattung beträgt {value} $.
      refund_complaint:
        label: Einwand
        asked_as: [zufrieden]
        say:
          none: Das klingt alles gut.
          status: Mit dem Status bin ich nicht zufrieden, die Erstattung dauert zu lange.
          method: Der Status ist in Ordnung, aber ich möchte die Methode der Erstattung ändern.
      heard_from:
        label: Quelle der Information
        asked_as: [erfahren, woher, quelle, bemerkt, aufmerksam]
        say:
          email: Ich habe es in einer E-Mail gelesen.
          spouse: Mein Ehepartner hat es mir gesagt.
          news: Ich habe es in den Nachrichten gesehen.
      credit_source:
        label: Herkunft des Guthabens
        asked_as: [woher, herkunft, stammt, quelle]
      new_street:
        label: Neue Straßenadresse
        asked_as: [neue adresse, neuen adresse, neue anschrift, neue straße]
      new_name:
        label: Neuer Name
        asked_as: [neuen namen, neue name]
      new_phone:
        label: Neue Telefonnummer
        asked_as: [neue nummer, neuen telefonnummer, neue rufnummer]
      payment_method:
        label: Aktuelle Zahlungsart
        asked_as: [zahlungsart, zahlungsmethode, zahlungsmittel]
      new_payment_method:
        label: Neue Zahlungsart
        asked_as: [neue zahlungs, neuen zahlungs, stattdessen, welche zahlungs, wechseln]
      still_wants_change:
        label: Änderung weiter gewünscht
        asked_as: [trotzdem, dennoch, künftige, zukünftige]
        say:
          'yes': Ich möchte die Änderung, auch wenn sie nur für künftige Bestellungen gilt.
          'no': Wenn es nur für künftige Bestellungen gilt, lassen Sie es bitte, wie es ist.
      satisfied:
        label: Zufriedenheit
        asked_as: [zufrieden, hilft ihnen das]
        say:
          'yes': Gut, damit bin ich zufrieden.
          'no': Ich bin immer noch nicht zufrieden. Das reicht mir nicht.
      days_waited:
        label: Wartezeit in Tagen
        asked_as: [wie lange, tage, warten, seit wann, wann]
        say: Ich warte seit {value} Tagen.
      days_late:
        label: Verzug in Tagen
        asked_as: [verzug, überfällig, verspätet, tage, wie lange, fällig]
        say: Meine Zahlung ist {value} Tag(e) überfällig.
      wants_manager:
        label: Wunsch nach einer Führungskraft
        asked_as: [manager, vorgesetzt, eskalier]
        say:
          'yes': Wenn Sie nicht verlängern können, möchte ich einen Manager sprechen.
          'no': Ich brauche keinen Manager. Ich akzeptiere Ihre Antwort.
      already_paid:
        label: Rechnung schon bezahlt
        asked_as: [bezahlt, gezahlt, beglichen]
        say:
          'yes': Ich habe die Rechnung schon bezahlt.
          'no': Ich habe die Rechnung noch nicht bezahlt.
      wants_to_pay:
        label: Wunsch, jetzt zu zahlen
        asked_as: [bezahlen, zahlen, begleichen]
        say:
          'yes': Ich möchte den ganzen fälligen Betrag jetzt bezahlen.
          'no': Ich möchte heute nichts bezahlen.
      wanted_fix:
        label: Gewünschte Korrektur
        asked_as: [korrektur, korrigier, ändern, änderung, beheben]
        say: 'Falls etwas mit der Bestellung nicht stimmt, brauche ich: „{value}“.'
      wanted_change:
        label: Art der Änderung
        asked_as: [ändern, änderung]
        say: 'Ich brauche: „{value}“.'
      card_number:
        label: Kartennummer
        asked_as: [kreditkartennummer, kartendaten, kreditkartendaten, zahlungsdaten]
      card_expiry:
        label: Ablaufdatum der Karte
        asked_as: [ablaufdatum, gültig, kartendaten, kreditkartendaten, zahlungsdaten]
      boots_question:
        say:
          paint_stain: Wie bekomme ich Farbe davon ab?
          width: Wie breit sind sie?
          gum: Wie bekomme ich Kaugummi von der Sohle?
          wearing_in: Wie lange dauert das Einlaufen?
          waterproof: Sind sie wasserdicht?
          lace_color: Welche Farbe haben die Schnürsenkel?
          size_in_stock: Wann ist meine Größe wieder vorrätig?
          warranty: Gibt es eine Garantie?
      shirt_question:
        say:
          stain: Wie entferne ich einen Fleck?
          washing: Wie soll ich es waschen?
          sleeve_length: Wie lang sind die Ärmel?
          collar_width: Wie breit ist der Kragen?
          shrinking: Läuft es ein?
          size_in_stock: Haben Sie Größe M vorrätig?
          button_color: Sind die Knöpfe braun oder schwarz?
          material: Aus welchem Material ist es?
      jeans_question:
        say:
          grass_stain: Wie entferne ich einen Grasfleck?
          washing: Wie oft soll ich sie waschen?
          leg_length: Wie lang sind die Beine?
          tailoring_cost: Was kostet eine Änderung beim Schneider?
          shrinking: Läuft sie ein?
          color: Ist sie dunkelblau oder schwarz?
          other_sizes: Gibt es sie in einer größeren Größe?
          ripped_design: Gibt es ein Modell mit Rissen?
      jacket_question:
        say:
          wine_stain: Wie entferne ich einen Weinfleck?
          washing: Darf sie in die Waschmaschine?
          sleeve_length: Wie lang sind die Ärmel?
          hood: Wie nehme ich die Kapuze ab?
          shrinking: Läuft sie ein?
          in_stock: Ist sie vorrätig?
          material: Aus welchem Material ist sie?
          warmth: Ist sie warm genug für den Winter?
      pricing_question:
        say:
          gift_wrapping: Was kostet eine Geschenkverpackung?
          name_stitching: Was kostet es, meinen Namen aufsticken zu lassen?
          overnight_shipping: Was kostet der Versand über Nacht?
          free_shipping: Ab welchem Betrag ist der Versand kostenlos?
      membership_question:
        say:
          levels: Welche Stufen gibt es?
          qualifying: Wie erreiche ich eine Premiumstufe?
          benefits: Welche Vorteile gibt es?
          duration: Wie lange gilt sie?
      timing_question:
        say:
          spring_collection: Wann erscheint die Frühjahrskollektion?
          store_opening: Wann öffnet die Filiale?
          annual_sale: Wann beginnt der jährliche Ausverkauf?
          promo_expiry: Wann laufen Gutscheincodes ab?
      policy_question:
        say:
          cancel_subscription: Welche Regeln gelten für die Kündigung eines Abos?
          late_payment: Was passiert, wenn eine Abozahlung zu spät kommt?
          refunds: Welche Regeln gelten für Erstattungen?
          returns: Welche Regeln gelten für Rückgaben?
    words:
      gold: Gold
      silver: Silber
      bronze: Bronze
      guest: Gast
      order received: Bestellung eingegangen
      in transit: unterwegs
      out for delivery: in Zustellung
      delivered: zugestellt
      by mail: per Post
      in store: im Geschäft
      drop off center: Abgabestelle
      gift card: Geschenkkarte
      add value: Kontoguthaben
      paper check: Papierscheck
      credit card: Kreditkarte
      debit card: Debitkarte
      paypal: PayPal
      subscription refund: Abo-Erstattung
      previous purchase: früherer Einkauf
      promotional package: Werbepaket
      change date: Datum ändern
      change address: Adresse ändern
      change item: Artikel ändern
      change price: Preis ändern
      change order: Bestellung ändern
      change method: Methode ändern
      remove service: Dienst entfernen
      add service: Dienst hinzufügen
      tomorrow: morgen
      next week: nächste Woche
      give credit: Gutschrift erteilen
      waive fee: Gebühr erlassen
      renew subscription: Abo erneuern
      extend subscription: Abo verlängern
      manager: Manager
      website team: Website-Team
      purchasing department: Einkaufsabteilung
      troubleshoot: Fehlersuche
      email: E-Mail
      spouse: Ehepartner
      news: Nachrichten
    replies:
      enter-details: 'Ich habe Folgendes für Sie eingetragen: {values}.'
      offer-refund: Ich habe Ihnen {values} $ erstattet.
      make-purchase: 'Ich habe für Sie bestellt: {values}.'
      update-order: 'Ich habe Ihre Bestellung geändert: {values}.'
      update-account: 'Ich habe Ihr Konto geändert: {values}.'
      notify-team: 'Ich habe das weitergeleitet: {values}.'
      promo-code: Ich habe Ihnen einen Gutscheincode ausgestellt. {values}
      make-password: 'Ich habe ein neues Passwort für Sie erstellt, mit: {values}.'
    policies:
      recover_username: Ich weiß meinen Benutzernamen nicht mehr.
      recover_password: Ich habe mein Passwort vergessen und kann mich nicht anmelden.
      reset_2fa: Ich habe mein Handy verloren und muss die Zwei-Faktor-Authentifizierung zurücksetzen lassen.
      status_service_added: Ich glaube, meinem Konto wurde ein Dienst hinzugefügt, den ich nie bestellt habe.
      status_service_removed: Ich glaube, ein Dienst, den ich brauche, wurde aus meinem Konto entfernt.
      status_shipping_question: Ist in meinem Konto kostenloser internationaler Versand enthalten?
      status_credit_missing: Aus meinem Konto ist Guthaben verschwunden.
      manage_change_address: Ich bin umgezogen und möchte die Adresse in meinem Konto ändern.
      manage_change_name: Ich möchte den Namen in meinem Konto ändern.
      manage_change_phone: Ich möchte die Telefonnummer in meinem Konto ändern.
      manage_payment_method: Ich möchte die Standard-Zahlungsart in meinem Konto ändern.
      status_mystery_fee: Auf meiner Bestellung steht eine Gebühr, die ich nicht kenne.
      status_delivery_time: Meine Lieferung ist für den Vormittag geplant, ich wollte aber den Abend.
      status_payment_method: Meine Bestellung läuft über die falsche Zahlungsart, und das möchte ich ändern.
      status_quantity: In meiner Bestätigungsmail stehen zwei Artikel, ich habe aber nur einen bestellt.
      manage_upgrade: Ich möchte meine Bestellung auf Versand über Nacht umstellen.
      manage_downgrade: Ich möchte meine Bestellung auf die langsamere Lieferung nächste Woche umstellen, um zu sparen.
      manage_create: Ich möchte einer bestehenden Bestellung noch einen Artikel hinzufügen.
      manage_cancel: Ich habe versehentlich zwei bestellt und möchte eins davon stornieren.
      refund_initiate: Ich habe es mir mit einem Kauf anders überlegt und hätte gern eine Erstattung.
      refund_update: Bei mir läuft schon eine Erstattung, und ich möchte einen weiteren Artikel hinzufügen.
      refund_status: Ich möchte wissen, wie weit meine Erstattung ist.
      return_stain: Der gekaufte Artikel hat einen Fleck, und ich möchte ihn zurückgeben.
      return_color: Der gekaufte Artikel hat die falsche Farbe, und ich möchte ihn zurückgeben.
      return_size: Der gekaufte Artikel hat die falsche Größe, und ich möchte ihn zurückgeben.
      bad_price_competitor: Ein anderer Händler verkauft dasselbe billiger, als Sie es mir berechnet haben.
      bad_price_yesterday: Der Preis, der mir berechnet wurde, ist höher als gestern.
      out_of_stock_general: Fast alles, was ich mir in Ihrem Shop ansehe, ist ausverkauft.
      out_of_stock_one_item: Der eine Artikel, den ich möchte, ist ausverkauft.
      promo_code_invalid: Ich habe vor zwei Tagen einen Gutscheincode bekommen, und die Seite sagt, er sei ungültig.
      promo_code_out_of_date: Ich habe vor einigen Wochen einen Gutscheincode bekommen, und die Seite sagt, er sei abgelaufen.
      mistimed_billing_already_returned: Ich habe einen Artikel zurückgegeben, aber er steht noch auf meiner Rechnung.
      mistimed_billing_never_bought: Mir wurde etwas berechnet, das ich nie gekauft habe.
      status: Eine E-Mail zu meiner Sendung sah falsch aus. Ist meine Bestellung noch so, wie ich sie aufgegeben habe?
      manage: Ich habe bei den Angaben zu meiner Sendung einen Fehler gemacht und muss sie ändern.
      missing: Mein Paket ist nie angekommen.
      cost: Die Versandkosten sind viel zu hoch. Ich möchte sie erlassen oder erstattet bekommen.
      boots: Ich habe eine Frage zu Ihren Stiefeln.
      shirt: Ich habe eine Frage zu einem Ihrer Hemden.
      jeans: Ich habe eine Frage zu Ihrer Jeans.
      jacket: Ich habe eine Frage zu einer Ihrer Jacken.
      pricing: Ich habe eine allgemeine Frage zu Ihren Preisen.
      membership: Ich habe eine allgemeine Frage zur Mitgliedschaft.
      timing: Ich habe eine allgemeine Frage zu Terminen und Zeiten.
      policy: Ich habe eine allgemeine Frage zu Ihren Richtlinien.
      status_active: Ist mein Abo noch aktiv?
      status_due_amount: Wie viel schulde ich für mein Abo?
      status_due_date: Wann ist meine nächste Abozahlung fällig?
      manage_pay_bill: Ich möchte meine Aborechnung bezahlen.
      manage_extension: Ich kann mein Abo gerade nicht bezahlen. Kann ich einen Aufschub bekommen?
      manage_dispute_bill: Meine Aborechnung stimmt nicht. Ich glaube, mir wurde zu viel berechnet.
      credit_card:
        opening: Ihre Seite lehnt meine Kreditkarte immer wieder ab.
        reminder: Es funktioniert immer noch nicht.
      shopping_cart:
        opening: Mein Warenkorb aktualisiert sich nicht, wenn ich etwas hinzufüge.
        reminder: Es funktioniert immer noch nicht.
      search_results:
        opening: Die Suche auf Ihrer Seite findet nichts, egal was ich eingebe.
        reminder: Es funktioniert immer noch nicht.
      slow_speed:
        opening: Ihre Website ist so langsam, dass ich sie nicht benutzen kann.
        reminder: Es funktioniert immer noch nicht.
