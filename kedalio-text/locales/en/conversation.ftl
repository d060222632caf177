## The timeline.

conversation-title = Conversation
conversation-read = Read the conversation
conversation-empty = Nothing has been said yet.
conversation-earlier = Earlier steps
conversation-latest = Latest steps
conversation-you = You
conversation-agent = Agent
conversation-thought = Thinking
conversation-earlier-call = An earlier call
conversation-unread = Not read yet
conversation-failed = It did not succeed
conversation-edit = Edit: +{ $added } −{ $removed }
conversation-input = { $count ->
    [one] Input, one line
   *[other] Input, { $count } lines
}
conversation-output = { $count ->
    [one] Output, one line
   *[other] Output, { $count } lines
}

## Writing to an agent, and continuing it.

talk-message = Write to this agent
talk-message-hint = It reads your message at its next step.
talk-send = Send
talk-to-lead = Write to the lead
talk-continue = What should it do next?
talk-continue-hint = It goes on in the same conversation, and on the same branch.
talk-continue-button = Continue
talk-continue-link = Give it more to do
talk-continued = You gave it more to do
talk-left = It has { $amount } left.
talk-late = This agent ended before your message reached it. You can continue it with the same words.

## An agent's questions.

question-title = Question
question-asks = { $agent } has a question
question-your-answer = Your answer
question-answer = Answer
question-other = Another answer
question-decline = Let it decide
question-answered = Answered
question-declined = Left to the agent
notification-question = { $run } has a question for you.
notification-question-unanswered = The question of { $run } went unanswered.
