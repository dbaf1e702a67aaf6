policies:
  recover_username:
    title: Forgotten username
    group: account_access
    opening: I can't remember my username.
    changes: username
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, zip_code, phone, email], at_least: 3}
      - say: Give them their new username, which is their first initial, their last name and the digit 1.

  recover_password:
    title: Forgotten password
    group: account_access
    opening: I've forgotten my password and can't sign in.
    changes: password
    steps:
      - pull-up-account
      - {do: enter-details, with: {details: $username}}
      - say: The old password cannot be looked up, but you can make a new one.
      - make-password
      - say: Give them the new password.
    ambiguous:
      - choice: >-
          A customer who has also lost the username is sent through another procedure, with no way back stated. Here and
          in every other policy, customers know their username.

  reset_2fa:
    title: Resetting two-factor authentication
    group: account_access
    opening: I lost my phone, so I need my two-factor authentication reset.
    steps:
      - pull-up-account
      - if: has_email
        then:
          - {do: enter-details, with: {details: $email}}
        else:
          - {do: enter-details, with: {details: [$pin, $security_answer]}}
      - say: A reset code is on its way to the email address on file.
      - {do: send-link, note: The link leads to advice on keeping an account safe.}
