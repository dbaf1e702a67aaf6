# Model-written.
translations:
  fr:
    facts:
      customer_name:
        label: Nom complet
        asked_as: [nom, prénom, vous appelez, titulaire]
        say: Je m'appelle {value}.
      account_id:
        label: Identifiant de compte
        asked_as: [numéro de compte, id de compte, identifiant du compte, numéro de client, numéro client, identifiant de
            votre compte]
        say: Mon identifiant de compte est {value}.
      order_id:
        label: Numéro de commande
        asked_as: [identifiant de commande, id de commande, référence de commande, numéro de la commande, numéro de votre
            commande, identifiant de la commande]
        say: Mon numéro de commande est {value}.
      username:
        label: Nom d'utilisateur
        asked_as: [pseudo, identifiant de connexion]
        say: Mon nom d'utilisateur est {value}.
      email:
        label: Adresse e-mail
        asked_as: [e-mail, courriel, adresse électronique, adresse mail, adresse email, mail]
        say: Mon adresse e-mail est {value}.
      has_email:
        label: Adresse e-mail connue
        say:
          'yes': Je sais quel e-mail j'ai utilisé pour m'inscrire.
          'no': Je ne sais plus quel e-mail j'ai utilisé pour m'inscrire.
      zip_code:
        label: Code postal
        say: Mon code postal est {value}.
      phone:
        label: Numéro de téléphone
        asked_as: [téléphone, portable, joindre, rappeler]
        say: Mon numéro de téléphone est {value}.
      pin:
        label: Code PIN
        asked_as: [pin, code secret]
        say: Mon code PIN est {value}.
      password:
        label: Mot de passe
        say: Mon mot de passe est {value}.
      security_answer:
        label: Réponse à la question de sécurité
        asked_as: [question de sécurité, question secrète, nom de jeune fille]
      address:
        label: Adresse complète
        asked_as: [adresse]
        say: Mon adresse est {value}.
      member_level:
        label: Niveau d'adhésion
        asked_as: [adhésion, membre, niveau, fidélité]
        say: Mon niveau d'adhésion est {value}.
      product:
        label: Article
        asked_as: [produit, marque]
        say: Il s'agit de l'article {value}.
      shipping_status:
        label: Statut de livraison
        asked_as: [statut, état de, expédié, expédition, suivi]
        say: Le statut de livraison est « {value} ».
      days_since_purchase:
        label: Jours écoulés depuis l'achat
        asked_as: [date, quand, combien de temps, jours, mois]
        say: Je l'ai acheté il y a {value} jours.
      receipt:
        label: Ticket de caisse
        asked_as: [ticket, reçu, facture, preuve d'achat, justificatif]
        say:
          'yes': J'ai le ticket de caisse.
          'no': Je n'ai pas le ticket de caisse.
      packaging:
        label: Emballage d'origine
        asked_as: [emballage, emballé, boîte]
        say:
          'yes': Il est encore dans l'emballage d'origine.
          'no': Je n'ai plus l'emballage d'origine.
      return_method:
        label: Mode de retour
        asked_as: [comment souhaitez, comment voulez, méthode, préfér]
        say: Pour le retour, je choisis « {value} ».
      refund_method:
        label: Mode de remboursement
        asked_as: [comment souhaitez, comment voulez, méthode, préfér]
        say: Pour le remboursement, je choisis « {value} ».
      amount:
        label: Montant
        asked_as: [combien, somme]
        say: Le montant est de {value} $.
      knows_amount:
        label: Montant connu
        say:
          'yes': Je sais combien c'est.
          'no': Je ne connais pas le montant.
      item_price:
        label: Prix de l'article
        asked_as: [prix, coût, combien, montant]
        say: L'article a coûté {value} $.
      earlier_refund:
        label: Remboursement précédent
        asked_as: [précédent, initial, en cours, montant, combien]
        say: Mon remboursement précédent était de {value} $.
      refund_complaint:
        label: Objection
        asked_as: [satisf]
        say:
          none: Tout cela me convient.
          status: Le statut ne me convient pas, le remboursement prend trop de temps.
          method: Le statut me convient, mais je veux changer la méthode du remboursement.
      heard_from:
        label: Source de l'information
        asked_as: [appris, entendu, source, découvert, remarqué, informé]
        say:
          email: Je l'ai lu dans un e-mail.
          spouse: Mon conjoint me l'a dit.
          news: Je l'ai vu aux actualités.
      credit_source:
        label: Origine du crédit
        asked_as: [origine, provient, provenait, provenance, d'où, source]
      new_street:
        label: Nouvelle adresse
        asked_as: [nouvelle rue]
      new_name:
        label: Nouveau nom
      new_phone:
        label: Nouveau numéro de téléphone
        asked_as: [nouveau numéro]
      payment_method:
        label: Moyen de paiement actuel
        asked_as: [moyen de paiement, mode de paiement, méthode de paiement]
      new_payment_method:
        label: Nouveau moyen de paiement
        asked_as: [nouveau mode, nouvelle méthode, nouveau moyen, à la place, quel moyen, quel mode]
      still_wants_change:
        label: Changement toujours souhaité
        asked_as: [toujours, quand même, prochaines commandes, futures]
        say:
          'yes': Je veux ce changement, même s'il ne vaut que pour mes prochaines commandes.
          'no': Si cela ne vaut que pour mes prochaines commandes, ne changez rien.
      satisfied:
        label: Satisfaction
        asked_as: [satisf, cela vous convient]
        say:
          'yes': Très bien, cela me satisfait.
          'no': Cela ne me satisfait toujours pas. Ce n'est pas suffisant.
      days_waited:
        label: Nombre de jours d'attente
        asked_as: [combien de temps, jours, attend, depuis quand, quand]
        say: J'attends depuis {value} jours.
      days_late:
        label: Nombre de jours de retard
        asked_as: [retard, jours, combien de temps, échéance]
        say: Mon paiement a {value} jour(s) de retard.
      wants_manager:
        label: Souhait de parler à un responsable
        asked_as: [responsable, manager, supérieur]
        say:
          'yes': Si vous ne pouvez pas prolonger, je veux parler à un responsable.
          'no': Je n'ai pas besoin d'un responsable. J'accepte votre réponse.
      already_paid:
        label: Facture déjà payée
        asked_as: [payé, réglé]
        say:
          'yes': J'ai déjà payé la facture.
          'no': Je n'ai pas encore payé la facture.
      wants_to_pay:
        label: Souhait de payer maintenant
        asked_as: [payer, régler]
        say:
          'yes': Je voudrais payer maintenant tout le montant dû.
          'no': Je ne veux rien payer aujourd'hui.
      wanted_fix:
        label: Correction souhaitée
        asked_as: [corrig, correction, modifi, chang]
        say: 'Si la commande pose problème, il me faut : « {value} ».'
      wanted_change:
        label: Type de modification
        asked_as: [modifi, chang]
        say: 'Il me faut : « {value} ».'
      card_number:
        label: Numéro de carte
        asked_as: [numéro de votre carte, numéro de la carte, coordonnées bancaires]
      card_expiry:
        label: Date d'expiration de la carte
        asked_as: [expir, validité, coordonnées bancaires]
      boots_question:
        say:
          paint_stain: Comment enlever de la peinture dessus ?
          width: Quelle est leur largeur ?
          gum: Comment enlever un chewing-gum de la semelle ?
          wearing_in: Combien de temps faut-il pour les assouplir ?
          waterproof: Sont-elles imperméables ?
          lace_color: De quelle couleur sont les lacets ?
          size_in_stock: Quand ma pointure sera-t-elle de retour en stock ?
          warranty: Sont-elles garanties ?
      shirt_question:
        say:
          stain: Comment enlever une tache ?
          washing: Comment faut-il la laver ?
          sleeve_length: Quelle est la longueur des manches ?
          collar_width: Quelle est la largeur du col ?
          shrinking: Est-ce qu'elle rétrécit ?
          size_in_stock: Avez-vous la taille M en stock ?
          button_color: Les boutons sont-ils marron ou noirs ?
          material: En quelle matière est-elle ?
      jeans_question:
        say:
          grass_stain: Comment enlever une tache d'herbe ?
          washing: À quelle fréquence faut-il le laver ?
          leg_length: Quelle est la longueur des jambes ?
          tailoring_cost: Combien coûtent les retouches ?
          shrinking: Est-ce qu'il rétrécit ?
          color: Est-il bleu foncé ou noir ?
          other_sizes: Existe-t-il en plus grand ?
          ripped_design: Y a-t-il un modèle déchiré ?
      jacket_question:
        say:
          wine_stain: Comment enlever une tache de vin ?
          washing: Passe-t-elle en machine ?
          sleeve_length: Quelle est la longueur des manches ?
          hood: Comment retirer la capuche ?
          shrinking: Est-ce qu'elle rétrécit ?
          in_stock: Est-elle en stock ?
          material: En quelle matière est-elle ?
          warmth: Est-elle assez chaude pour l'hiver ?
      pricing_question:
        say:
          gift_wrapping: Combien coûte l'emballage cadeau ?
          name_stitching: Combien coûte la broderie de mon nom ?
          overnight_shipping: Combien coûte la livraison le lendemain ?
          free_shipping: À partir de quel montant la livraison est-elle gratuite ?
      membership_question:
        say:
          levels: Quels sont les niveaux ?
          qualifying: Comment accéder à un niveau premium ?
          benefits: Quels sont les avantages ?
          duration: Combien de temps dure-t-elle ?
      timing_question:
        say:
          spring_collection: Quand sort la collection de printemps ?
          store_opening: À quelle heure ouvre le magasin ?
          annual_sale: Quand commencent les soldes annuels ?
          promo_expiry: Quand les codes promo expirent-ils ?
      policy_question:
        say:
          cancel_subscription: Quelles sont les règles pour résilier un abonnement ?
          late_payment: Que se passe-t-il si un paiement d'abonnement est en retard ?
          refunds: Quelle est votre politique de remboursement ?
          returns: Quelle est votre politique de retour ?
    words:
      gold: Gold
      silver: Argent
      bronze: Bronze
      guest: Invité
      order received: commande reçue
      in transit: en transit
      out for delivery: en cours de livraison
      delivered: livré
      by mail: par la poste
      in store: en magasin
      drop off center: point de dépôt
      gift card: carte cadeau
      add value: crédit sur le compte
      paper check: chèque papier
      credit card: carte de crédit
      debit card: carte de débit
      paypal: PayPal
      subscription refund: remboursement d'abonnement
      previous purchase: achat précédent
      promotional package: offre promotionnelle
      change date: changer la date
      change address: changer l'adresse
      change item: changer l'article
      change price: changer le prix
      change order: changer la commande
      change method: changer la méthode
      remove service: retirer le service
      add service: ajouter le service
      tomorrow: demain
      next week: la semaine prochaine
      give credit: accorder un avoir
      waive fee: annuler les frais
      renew subscription: renouveler l'abonnement
      extend subscription: prolonger l'abonnement
      manager: responsable
      website team: équipe du site
      purchasing department: service des achats
      troubleshoot: dépannage
      email: e-mail
      spouse: conjoint
      news: actualités
    replies:
      enter-details: 'J''ai saisi ceci pour vous : {values}.'
      offer-refund: Je vous ai remboursé {values} $.
      make-purchase: 'J''ai passé commande pour vous : {values}.'
      update-order: 'J''ai modifié votre commande : {values}.'
      update-account: 'J''ai modifié votre compte : {values}.'
      notify-team: 'J''ai transmis votre demande : {values}.'
      promo-code: Je vous ai créé un code promo. {values}
      make-password: 'Je vous ai créé un nouveau mot de passe, à partir de : {values}.'
    policies:
      recover_username: Je ne me souviens plus de mon nom d'utilisateur.
      recover_password: J'ai oublié mon mot de passe et je n'arrive pas à me connecter.
      reset_2fa: J'ai perdu mon téléphone, il faut donc réinitialiser mon authentification à deux facteurs.
      status_service_added: Je crois qu'un service que je n'ai jamais demandé a été ajouté à mon compte.
      status_service_removed: Je crois qu'un service dont j'ai besoin a été retiré de mon compte.
      status_shipping_question: Mon compte comprend-il la livraison internationale gratuite ?
      status_credit_missing: Du crédit a disparu de mon compte.
      manage_change_address: J'ai déménagé et je veux changer l'adresse de mon compte.
      manage_change_name: Je veux changer le nom sur mon compte.
      manage_change_phone: Je veux changer le numéro de téléphone de mon compte.
      manage_payment_method: Je veux changer le moyen de paiement par défaut de mon compte.
      status_mystery_fee: Il y a sur ma commande des frais que je ne reconnais pas.
      status_delivery_time: Ma livraison est prévue le matin, alors que j'avais demandé le soir.
      status_payment_method: Ma commande est passée sur le mauvais moyen de paiement, et je veux changer cela.
      status_quantity: Mon e-mail de confirmation indique deux articles, mais je n'en ai commandé qu'un.
      manage_upgrade: Je voudrais passer ma commande en livraison le lendemain.
      manage_downgrade: Je voudrais passer ma commande en livraison plus lente, la semaine prochaine, pour économiser.
      manage_create: Je voudrais ajouter un article à une commande déjà passée.
      manage_cancel: J'en ai commandé deux par erreur et je veux en annuler un.
      refund_initiate: J'ai changé d'avis sur un achat et je voudrais un remboursement.
      refund_update: J'ai déjà un remboursement en cours et je veux y ajouter un article.
      refund_status: Je voudrais savoir où en est mon remboursement.
      return_stain: L'article que j'ai acheté est taché, et je veux le retourner.
      return_color: L'article que j'ai acheté n'est pas de la bonne couleur, et je veux le retourner.
      return_size: L'article que j'ai acheté n'est pas à la bonne taille, et je veux le retourner.
      bad_price_competitor: Un autre magasin vend la même chose moins cher que ce que vous m'avez facturé.
      bad_price_yesterday: Le prix qu'on m'a facturé est plus élevé qu'hier.
      out_of_stock_general: Presque tout ce que je regarde dans votre boutique est en rupture de stock.
      out_of_stock_one_item: Le seul article que je veux est en rupture de stock.
      promo_code_invalid: J'ai reçu un code promo il y a deux jours, et le site dit qu'il n'est pas valide.
      promo_code_out_of_date: J'ai reçu un code promo il y a quelques semaines, et le site dit qu'il a expiré.
      mistimed_billing_already_returned: J'ai retourné un article, mais il figure toujours sur ma facture.
      mistimed_billing_never_bought: On m'a facturé quelque chose que je n'ai jamais acheté.
      status: Un e-mail sur mon envoi m'a paru faux. Ma commande est-elle toujours telle que je l'ai passée ?
      manage: J'ai fait une erreur dans les détails de mon envoi et je dois les modifier.
      missing: Mon colis n'est jamais arrivé.
      cost: Les frais de livraison sont bien trop élevés. Je veux qu'ils soient annulés ou remboursés.
      boots: J'ai une question sur vos bottes.
      shirt: J'ai une question sur une de vos chemises.
      jeans: J'ai une question sur un de vos jeans.
      jacket: J'ai une question sur une de vos vestes.
      pricing: J'ai une question générale sur vos prix.
      membership: J'ai une question générale sur l'adhésion.
      timing: J'ai une question générale sur les dates et les horaires.
      policy: J'ai une question générale sur vos conditions.
      status_active: Mon abonnement est-il toujours actif ?
      status_due_amount: Combien dois-je pour mon abonnement ?
      status_due_date: Quand est la prochaine échéance de mon abonnement ?
      manage_pay_bill: Je veux payer la facture de mon abonnement.
      manage_extension: Je ne peux pas payer mon abonnement pour le moment. Puis-je avoir un délai ?
      manage_dispute_bill: La facture de mon abonnement est fausse. Je crois qu'on m'a trop facturé.
      credit_card:
        opening: Votre site refuse sans cesse ma carte de crédit.
        reminder: Cela ne marche toujours pas.
      shopping_cart:
        opening: Mon panier ne se met pas à jour quand j'ajoute quelque chose.
        reminder: Cela ne marche toujours pas.
      search_results:
        opening: La recherche de votre site ne trouve rien, quoi que je tape.
        reminder: Cela ne marche toujours pas.
      slow_speed:
        opening: Votre site est si lent que je ne peux pas l'utiliser.
        reminder: Cela ne marche toujours pas.
