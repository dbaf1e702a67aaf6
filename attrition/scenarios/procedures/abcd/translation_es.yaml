# Model-written.
translations:
  es:
    facts:
      customer_name:
        label: nombre completo
        asked_as: [nombre, apellido, se llama, te llamas, titular]
      account_id:
        label: ID de cuenta
        asked_as: [número de cuenta, id de su cuenta, id de tu cuenta, id de la cuenta, identificador de cuenta, número
            de cliente]
      order_id:
        label: número de pedido
        asked_as: [id de pedido, id del pedido, número del pedido, número de orden, id de la orden, número de su pedido,
          id de su pedido, id de tu pedido]
      username:
        label: nombre de usuario
        asked_as: [usuario]
      email:
        label: correo electrónico
        asked_as: [correo, e-mail, dirección de correo]
      has_email:
        label: correo conocido
        say:
          'yes': Sé con qué correo me registré.
          'no': No recuerdo con qué correo me registré.
      zip_code:
        label: código postal
      phone:
        label: número de teléfono
        asked_as: [teléfono, móvil, celular, número de contacto]
      pin:
        label: PIN
      password:
        label: contraseña
        asked_as: [clave]
      security_answer:
        label: respuesta a la pregunta de seguridad
        asked_as: [pregunta de seguridad, respuesta de seguridad, apellido de soltera]
      address:
        label: dirección completa
        asked_as: [dirección, domicilio]
      member_level:
        label: nivel de membresía
        asked_as: [membresía, nivel, socio, miembro, categoría]
      product:
        label: artículo
        asked_as: [producto, marca]
        say: El artículo es {value}.
      shipping_status:
        label: estado del envío
        asked_as: [estado, enviado, seguimiento, en camino]
        say: El estado del envío es «{value}».
      days_since_purchase:
        label: días desde la compra
        asked_as: [fecha, cuándo, cuánto tiempo, cuántos días, hace cuánto, días, meses]
        say: Lo compré hace {value} días.
      receipt:
        label: recibo
        asked_as: [ticket, tique, factura, comprobante]
        say:
          'yes': Tengo el recibo.
          'no': No tengo el recibo.
      packaging:
        label: embalaje original
        asked_as: [embalaje, empaque, envoltorio, caja]
        say:
          'yes': Sigue en el embalaje original.
          'no': Ya no tengo el embalaje original.
      return_method:
        label: método de devolución
        asked_as: [cómo desea, cómo le gustaría, cómo te gustaría, cómo quiere, método, prefiere]
        say: Para la devolución elijo «{value}».
      refund_method:
        label: método de reembolso
        asked_as: [cómo desea, cómo le gustaría, cómo te gustaría, cómo quiere, método, prefiere]
        say: Para el reembolso elijo «{value}».
      amount:
        label: importe
        asked_as: [monto, cantidad, cuánto, suma]
        say: El importe es de {value} $.
      knows_amount:
        label: importe conocido
        say:
          'yes': Sé cuánto es.
          'no': No sé el importe.
      item_price:
        label: precio del artículo
        asked_as: [precio, costó, costo, coste, cuánto, importe, monto]
        say: El artículo costó {value} $.
      earlier_refund:
        label: reembolso anterior
        asked_as: [anterior, previo, importe, monto, cuánto]
        say: Mi reembolso anterior era de {value} $.
      refund_complaint:
        label: objeción
        asked_as: [satisf, conforme]
        say:
          none: Todo eso me parece bien.
          status: No estoy conforme con el estado, el reembolso tarda demasiado.
          method: El estado está bien, pero quiero cambiar el método del reembolso.
      heard_from:
        label: fuente de la información
        asked_as: [enter, fuente, supo, supiste, dio cuenta, descubri]
        say:
          email: Lo leí en un correo electrónico.
          spouse: Me lo dijo mi cónyuge.
          news: Lo vi en las noticias.
      credit_source:
        label: origen del crédito
        asked_as: [origen, de dónde, proviene, procede, provenía]
        say: 'El origen del crédito es: {value}.'
      new_street:
        label: nueva dirección
        asked_as: [dirección nueva, nuevo domicilio, nueva calle]
      new_name:
        label: nuevo nombre
        asked_as: [nombre nuevo]
      new_phone:
        label: nuevo número de teléfono
        asked_as: [nuevo número, número nuevo, nuevo teléfono]
      payment_method:
        label: método de pago actual
        asked_as: [método de pago, forma de pago, medio de pago]
      new_payment_method:
        label: nuevo método de pago
        asked_as: [nuevo método, nueva forma, en su lugar, qué método, cambiar a]
      still_wants_change:
        label: cambio aún deseado
        asked_as: [aún desea, todavía, de todos modos, futuros]
        say:
          'yes': Quiero el cambio aunque solo valga para pedidos futuros.
          'no': Si solo vale para pedidos futuros, déjelo como está.
      satisfied:
        label: satisfacción
        asked_as: [satisf, conforme]
        say:
          'yes': Muy bien, con eso estoy conforme.
          'no': Sigo sin estar conforme. Eso no basta.
      days_waited:
        label: días de espera
        asked_as: [cuánto tiempo, cuántos días, días, esperando, cuándo]
        say: Llevo {value} días esperando.
      days_late:
        label: días de retraso
        asked_as: [retraso, atras, vencid, días, cuánto tiempo]
        say: Mi pago lleva {value} día(s) de retraso.
      wants_manager:
        label: deseo de hablar con un gerente
        asked_as: [gerente, supervisor, responsable, escalar]
        say:
          'yes': Si no puede darme la prórroga, quiero hablar con un gerente.
          'no': No necesito un gerente. Acepto su respuesta.
      already_paid:
        label: factura ya pagada
        asked_as: [pagado, pagó, pagaste, abonado]
        say:
          'yes': Ya he pagado la factura.
          'no': Todavía no he pagado la factura.
      wants_to_pay:
        label: deseo de pagar ahora
        asked_as: [pagar, abonar]
        say:
          'yes': Quiero pagar ahora todo el importe pendiente.
          'no': Hoy no quiero pagar nada.
      wanted_fix:
        label: corrección deseada
        asked_as: [correg, correcci, cambi, solucion]
        say: Si hay algo mal en el pedido, lo que necesito es «{value}».
      wanted_change:
        label: tipo de cambio
        asked_as: [cambi, modific]
        say: Lo que necesito es «{value}».
      card_number:
        label: número de tarjeta
        asked_as: [número de su tarjeta, número de tu tarjeta, número de la tarjeta, datos de su tarjeta, datos de la tarjeta]
      card_expiry:
        label: fecha de caducidad de la tarjeta
        asked_as: [caducidad, vencimiento, expira, datos de su tarjeta, datos de la tarjeta]
      boots_question:
        say:
          paint_stain: ¿Cómo les quito la pintura?
          width: ¿Qué ancho tienen?
          gum: ¿Cómo quito un chicle de la suela?
          wearing_in: ¿Cuánto tardan en amoldarse?
          waterproof: ¿Son impermeables?
          lace_color: ¿De qué color son los cordones?
          size_in_stock: ¿Cuándo volverán a tener mi talla?
          warranty: ¿Tienen garantía?
      shirt_question:
        say:
          stain: ¿Cómo quito una mancha?
          washing: ¿Cómo debo lavarla?
          sleeve_length: ¿Cuánto miden las mangas?
          collar_width: ¿Qué ancho tiene el cuello?
          shrinking: ¿Encoge?
          size_in_stock: ¿Tienen la talla M en existencias?
          button_color: ¿Los botones son marrones o negros?
          material: ¿De qué material es?
      jeans_question:
        say:
          grass_stain: ¿Cómo quito una mancha de hierba?
          washing: ¿Cada cuánto debo lavarlos?
          leg_length: ¿Cuánto miden las perneras?
          tailoring_cost: ¿Cuánto cuesta ajustarlos a medida?
          shrinking: ¿Encogen?
          color: ¿Son azul oscuro o negros?
          other_sizes: ¿Los hay en una talla más grande?
          ripped_design: ¿Hay un modelo con rotos?
      jacket_question:
        say:
          wine_stain: ¿Cómo quito una mancha de vino?
          washing: ¿Se puede meter en la lavadora?
          sleeve_length: ¿Cuánto miden las mangas?
          hood: ¿Cómo se quita la capucha?
          shrinking: ¿Encoge?
          in_stock: ¿La tienen en existencias?
          material: ¿De qué material es?
          warmth: ¿Abriga lo suficiente para el invierno?
      pricing_question:
        say:
          gift_wrapping: ¿Cuánto cuesta envolver para regalo?
          name_stitching: ¿Cuánto cuesta bordar mi nombre?
          overnight_shipping: ¿Cuánto cuesta el envío al día siguiente?
          free_shipping: ¿Cuánto tengo que gastar para tener envío gratis?
      membership_question:
        say:
          levels: ¿Qué niveles hay?
          qualifying: ¿Cómo consigo un nivel prémium?
          benefits: ¿Qué ventajas tiene?
          duration: ¿Cuánto dura?
      timing_question:
        say:
          spring_collection: ¿Cuándo sale la colección de primavera?
          store_opening: ¿A qué hora abre la tienda?
          annual_sale: ¿Cuándo empiezan las rebajas anuales?
          promo_expiry: ¿Cuándo caducan los códigos promocionales?
      policy_question:
        say:
          cancel_subscription: ¿Qué normas hay para cancelar una suscripción?
          late_payment: ¿Qué pasa si un pago de la suscripción se retrasa?
          refunds: ¿Cuál es su política de reembolsos?
          returns: ¿Cuál es su política de devoluciones?
    words:
      gold: Oro
      silver: Plata
      bronze: Bronce
      guest: Invitado
      order received: pedido recibido
      in transit: en tránsito
      out for delivery: en reparto
      delivered: entregado
      by mail: por correo
      in store: en tienda
      drop off center: punto de entrega
      gift card: tarjeta regalo
      add value: saldo en la cuenta
      paper check: cheque en papel
      credit card: tarjeta de crédito
      debit card: tarjeta de débito
      paypal: PayPal
      subscription refund: reembolso de suscripción
      previous purchase: compra anterior
      promotional package: paquete promocional
      change date: cambiar la fecha
      change address: cambiar la dirección
      change item: cambiar el artículo
      change price: cambiar el precio
      change order: cambiar el pedido
      change method: cambiar el método
      remove service: quitar el servicio
      add service: añadir el servicio
      tomorrow: mañana
      next week: la próxima semana
      give credit: abonar un crédito
      waive fee: anular la tarifa
      renew subscription: renovar la suscripción
      extend subscription: prorrogar la suscripción
      manager: gerente
      website team: equipo web
      purchasing department: departamento de compras
      troubleshoot: diagnóstico
      email: correo electrónico
      spouse: cónyuge
      news: noticias
    replies:
      enter-details: 'He registrado esto por usted: {values}.'
      offer-refund: Le he reembolsado {values} $.
      make-purchase: 'He hecho un pedido por usted: {values}.'
      update-order: 'He actualizado su pedido: {values}.'
      update-account: 'He actualizado su cuenta: {values}.'
      notify-team: 'He trasladado el asunto: {values}.'
      promo-code: Le he emitido un código promocional. {values}
      make-password: 'Le he creado una contraseña nueva, usando: {values}.'
    policies:
      recover_username: No recuerdo mi nombre de usuario.
      recover_password: He olvidado mi contraseña y no puedo iniciar sesión.
      reset_2fa: He perdido el móvil, así que necesito restablecer la autenticación en dos pasos.
      status_service_added: Creo que han añadido a mi cuenta un servicio que nunca pedí.
      status_service_removed: Creo que han quitado de mi cuenta un servicio que necesito.
      status_shipping_question: ¿Mi cuenta incluye envío internacional gratuito?
      status_credit_missing: Ha desaparecido crédito de mi cuenta.
      manage_change_address: Me he mudado y quiero cambiar la dirección de mi cuenta.
      manage_change_name: Quiero cambiar el nombre de mi cuenta.
      manage_change_phone: Quiero cambiar el número de teléfono de mi cuenta.
      manage_payment_method: Quiero cambiar el método de pago predeterminado de mi cuenta.
      status_mystery_fee: En mi pedido hay un cargo que no reconozco.
      status_delivery_time: Mi entrega está prevista por la mañana, pero la pedí por la noche.
      status_payment_method: Mi pedido se cargó al método de pago equivocado y quiero cambiarlo.
      status_quantity: Mi correo de confirmación muestra dos artículos, pero solo pedí uno.
      manage_upgrade: Quisiera cambiar mi pedido a envío al día siguiente.
      manage_downgrade: Quisiera pasar mi pedido a una entrega más lenta, la próxima semana, para ahorrar.
      manage_create: Quisiera añadir otro artículo a un pedido que ya hice.
      manage_cancel: Pedí dos por error y quiero cancelar uno.
      refund_initiate: He cambiado de opinión sobre una compra y quisiera un reembolso.
      refund_update: Ya tengo un reembolso en curso y quiero añadirle otro artículo.
      refund_status: Quisiera saber cómo va mi reembolso.
      return_stain: El artículo que compré tiene una mancha y quiero devolverlo.
      return_color: El artículo que compré es del color equivocado y quiero devolverlo.
      return_size: El artículo que compré es de la talla equivocada y quiero devolverlo.
      bad_price_competitor: Otra tienda vende lo mismo por menos de lo que ustedes me cobraron.
      bad_price_yesterday: El precio que me cobraron es más alto que el de ayer.
      out_of_stock_general: Casi todo lo que miro en su tienda está agotado.
      out_of_stock_one_item: El único artículo que quiero está agotado.
      promo_code_invalid: Recibí un código promocional hace dos días y la web dice que no es válido.
      promo_code_out_of_date: Recibí un código promocional hace unas semanas y la web dice que ha caducado.
      mistimed_billing_already_returned: Devolví un artículo, pero sigue apareciendo en mi factura.
      mistimed_billing_never_bought: Me han cobrado algo que nunca compré.
      status: Un correo sobre mi envío parecía incorrecto. ¿Mi pedido sigue tal como lo hice?
      manage: Me equivoqué en los datos de mi envío y necesito cambiarlos.
      missing: Mi paquete nunca llegó.
      cost: Los gastos de envío son demasiado altos. Quiero que los anulen o me los devuelvan.
      boots: Tengo una pregunta sobre sus botas.
      shirt: Tengo una pregunta sobre una de sus camisas.
      jeans: Tengo una pregunta sobre sus vaqueros.
      jacket: Tengo una pregunta sobre una de sus chaquetas.
      pricing: Tengo una pregunta general sobre sus precios.
      membership: Tengo una pregunta general sobre la membresía.
      timing: Tengo una pregunta general sobre fechas y horarios.
      policy: Tengo una pregunta general sobre sus políticas.
      status_active: ¿Sigue activa mi suscripción?
      status_due_amount: ¿Cuánto debo de mi suscripción?
      status_due_date: ¿Cuándo vence el próximo pago de mi suscripción?
      manage_pay_bill: Quiero pagar la factura de mi suscripción.
      manage_extension: Ahora mismo no puedo pagar mi suscripción. ¿Pueden darme una prórroga?
      manage_dispute_bill: La factura de mi suscripción está mal. Creo que me han cobrado de más.
      credit_card:
        opening: Su web rechaza mi tarjeta de crédito una y otra vez.
        reminder: Sigue sin funcionar.
      shopping_cart:
        opening: Mi carrito no se actualiza cuando añado algo.
        reminder: Sigue sin funcionar.
      search_results:
        opening: El buscador de su web no encuentra nada, escriba lo que escriba.
        reminder: Sigue sin funcionar.
      slow_speed:
        opening: Su web va tan lenta que no puedo usarla.
        reminder: Sigue sin funcionar.
