# Ten jokes for each user, out of those that the user rated.
slots: 10
