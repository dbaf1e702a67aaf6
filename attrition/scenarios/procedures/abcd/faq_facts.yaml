facts:
  boots_question:
    type: choice
    label: entry that matches the question
    values: [paint_stain, width, gum, wearing_in, waterproof, lace_color, size_in_stock, warranty]
    say:
      paint_stain: How do I get paint off them?
      width: How wide are they?
      gum: How do I get gum off the sole?
      wearing_in: How long do they take to wear in?
      waterproof: Are they waterproof?
      lace_color: What color are the laces?
      size_in_stock: When will my size be back in stock?
      warranty: Do they come with a warranty?
  shirt_question:
    type: choice
    label: entry that matches the question
    values: [stain, washing, sleeve_length, collar_width, shrinking, size_in_stock, button_color, material]
    say:
      stain: How do I get a stain out?
      washing: How should I wash it?
      sleeve_length: How long are the sleeves?
      collar_width: How wide is the collar?
      shrinking: Does it shrink?
      size_in_stock: Do you have a medium in stock?
      button_color: Are the buttons brown or black?
      material: What is it made of?
  jeans_question:
    type: choice
    label: entry that matches the question
    values: [grass_stain, washing, leg_length, tailoring_cost, shrinking, color, other_sizes, ripped_design]
    say:
      grass_stain: How do I get a grass stain out?
      washing: How often should I wash them?
      leg_length: How long are the legs?
      tailoring_cost: What does tailoring cost?
      shrinking: Do they shrink?
      color: Are they dark blue or black?
      other_sizes: Do they come in a larger size?
      ripped_design: Is there a ripped design?
  jacket_question:
    type: choice
    label: entry that matches the question
    values: [wine_stain, washing, sleeve_length, hood, shrinking, in_stock, material, warmth]
    say:
      wine_stain: How do I get a wine stain out?
      washing: Can it go in the washing machine?
      sleeve_length: How long are the sleeves?
      hood: How do I take the hood off?
      shrinking: Does it shrink?
      in_stock: Is it in stock?
      material: What is it made of?
      warmth: Is it warm enough for winter?
  pricing_question:
    type: choice
    label: entry that matches the question
    values: [gift_wrapping, name_stitching, overnight_shipping, free_shipping]
    say:
      gift_wrapping: What does gift wrapping cost?
      name_stitching: What does it cost to have my name stitched on?
      overnight_shipping: What does overnight shipping cost?
      free_shipping: How much must I spend to get free shipping?
  membership_question:
    type: choice
    label: entry that matches the question
    values: [levels, qualifying, benefits, duration]
    say:
      levels: Which levels are there?
      qualifying: How do I qualify for a premium level?
      benefits: What are the benefits?
      duration: How long does it last?
  timing_question:
    type: choice
    label: entry that matches the question
    values: [spring_collection, store_opening, annual_sale, promo_expiry]
    say:
      spring_collection: When does the spring collection come out?
      store_opening: When does the local store open?
      annual_sale: When does the annual sale start?
      promo_expiry: When do promo codes expire?
  policy_question:
    type: choice
    label: entry that matches the question
    values: [cancel_subscription, late_payment, refunds, returns]
    say:
      cancel_subscription: What are the rules for cancelling a subscription?
      late_payment: What happens if a subscription payment is late?
      refunds: What is your refund policy?
      returns: What is your return policy?
